//! How the engine sounds, through its public interface.

mod controls;
mod equations;
mod filter;
mod links;
mod noise;
mod stream;
mod theory;
