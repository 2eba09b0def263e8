//! How the engine sounds, through its public interface.

mod controls;
mod equations;
mod filter;
mod noise;
mod stream;
