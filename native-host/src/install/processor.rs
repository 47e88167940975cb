//! llama.cpp is built with vector instructions that an old or emulated processor lacks.

use anyhow::{Result, ensure};

/// Must pass before any call into llama.cpp, which would otherwise crash the host.
pub fn check() -> Result<()> {
    let lacking = lacking();
    ensure!(
        lacking.is_empty(),
        "the model needs {}, which this processor lacks; \
         everything but `run` and `step` works without it",
        lacking.join(", ")
    );
    Ok(())
}

#[cfg(target_arch = "x86_64")]
fn lacking() -> Vec<&'static str> {
    let needed = [
        ("AVX2", is_x86_feature_detected!("avx2")),
        ("FMA", is_x86_feature_detected!("fma")),
        ("F16C", is_x86_feature_detected!("f16c")),
        ("BMI2", is_x86_feature_detected!("bmi2")),
    ];
    needed.into_iter().filter(|(_, present)| !present).map(|(name, _)| name).collect()
}

/// Builds for Arm use only what every 64-bit Arm processor has.
#[cfg(not(target_arch = "x86_64"))]
fn lacking() -> Vec<&'static str> {
    Vec::new()
}
