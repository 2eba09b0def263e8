//! How the engine sounds, through its public interface.

mod cancel;
mod controls;
mod equations;
mod filter;
mod hum;
mod noise;
mod stream;
