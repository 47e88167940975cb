//! What stands between a command and a logged-in browser: allowed sites, confirmations, secrets.

pub mod site;
