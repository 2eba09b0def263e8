//! How the engine sounds, through its public interface.

mod cancel;
mod controls;
mod equations;
mod filter;
mod guide;
mod hum;
mod links;
mod noise;
mod stream;
mod theory;
