//! The extension, as the build script embedded it.

/// Each file's path inside the extension, and its content. The manifest is added per browser.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

#[cfg(test)]
mod tests {
    use lopper_protocol::{extension, popup, report};
    use std::collections::BTreeMap;
    use ts_rs::{Config, TS, TypeVisitor};

    /// The declarations of the visited types and of all that they mention, by name.
    struct Declarations(Config, BTreeMap<String, String>);

    impl TypeVisitor for Declarations {
        fn visit<T: TS + 'static + ?Sized>(&mut self) {
            if T::output_path().is_none() {
                return;
            }
            // The comments stay in the Rust source, which leaves one line for each type.
            let comments = regex::Regex::new(r"(?s)\s*/\*\*.*?\*/\s*").unwrap();
            let line = format!("export {}\n", comments.replace_all(&T::decl(&self.0), " "));
            if self.1.insert(T::ident(&self.0), line).is_none() {
                T::visit_dependencies(self);
            }
        }
    }

    #[test]
    fn the_types_of_the_extension_are_those_of_the_protocol() {
        let mut types = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
        types.visit::<extension::ToExtension>();
        types.visit::<extension::FromExtension>();
        types.visit::<extension::Tab>();
        types.visit::<extension::TabState>();
        types.visit::<report::RunReport>();
        types.visit::<popup::Inspection>();
        types.visit::<popup::Picking>();
        types.visit::<popup::Preferences>();
        types.visit::<popup::ShownRun>();
        types.visit::<popup::ListedRun>();
        types.visit::<popup::Control>();
        types.visit::<popup::Template>();
        let head = "// Generated from the protocol crate by `UPDATE_EXPECT=1 cargo test --release -p lopper --lib bundle`.\n\n";
        let declarations = Vec::from_iter(types.1.into_values()).join("\n");
        expect_test::expect_file!["../../extension/protocol.d.ts"]
            .assert_eq(&format!("{head}{declarations}"));
    }
}
