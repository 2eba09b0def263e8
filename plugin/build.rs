//! Keeps the plugin's code in memory once a host has loaded it.
//!
//! The standard library leaves a destructor on each host thread that it has run on. Were the plugin
//! unloaded, such a thread would crash the host as it ended.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
