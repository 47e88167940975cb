use clap::Parser;
use lopper::{cli, host, store::Home};
use lopper_protocol::command::Exit;
use tokio::runtime::Builder;

fn main() -> std::io::Result<()> {
    // Chromium names the extension to its host, and Firefox the host's manifest.
    let first = std::env::args_os().nth(1).unwrap_or_default().to_string_lossy().into_owned();
    let exit = if first.starts_with("chrome-extension://")
        || first.ends_with(&format!("{}.json", lopper_protocol::extension::HOST_NAME))
    {
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let served = runtime.block_on(async { host::serve(Home::locate()?).await });
        runtime.shutdown_background();
        served.map_or_else(
            |error| {
                eprintln!("lopper: {error:#}");
                Exit::Failed
            },
            |()| Exit::Ok,
        )
    } else {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let exit =
            cli::Cli::try_parse().map_or_else(cli::misused, |cli| runtime.block_on(cli::run(cli)));
        runtime.shutdown_background();
        exit
    };
    std::process::exit(exit as i32)
}
