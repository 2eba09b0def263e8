//! Gives the guide's trainer the features that the engine computes.
//!
//! It reads clips of 48 kHz mono, each a count and that many samples, and answers each with its
//! frames. All numbers are 32 bits wide and little-endian.

use std::io::{Read, Result, Write, stdin, stdout};

fn main() -> Result<()> {
    let (mut count, mut clip, mut answer) = ([0; 4], vec![], vec![]);
    while stdin().read_exact(&mut count).is_ok() {
        clip.resize(u32::from_le_bytes(count) as usize, [0; 4]);
        stdin().read_exact(clip.as_flattened_mut())?;
        let samples: Vec<f32> = clip.iter().copied().map(f32::from_le_bytes).collect();
        answer.clear();
        sordino_dsp::guide_features(&samples, |frame| {
            answer.extend(frame.iter().map(|x| x.to_le_bytes()));
        });
        stdout().write_all(answer.as_flattened())?;
        stdout().flush()?;
    }
    Ok(())
}
