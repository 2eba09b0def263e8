//! Everything that a user can choose, as plain values.

/// A stage that has a filter of the family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// See [`FilterSettings`].
    Filter,
    /// See [`NoiseSettings`].
    Noise,
}

/// Which taps of a filter have a weight of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// All of them: K = L.
    Lms,
    /// None. One weight serves every tap: K = 0.
    Wslms,
    /// The first K. The other L - K share one.
    Pws,
}

/// How the Filter stage reads its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Relative to the optimal step in each band, on taps that find and follow the echo. The input's
    /// own past needs neither, and is filtered as under `Normalised`.
    Auto,
    /// Relative to the step that would cancel the current error.
    Normalised,
    /// As the paper's mu.
    Fixed,
}

/// What the Filter stage predicts the input from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The reference signal.
    Sidechain,
    /// The input's own past.
    Own,
}

/// What the Filter stage passes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The input less the prediction.
    Residual,
    /// The prediction alone.
    Prediction,
}

/// How the channels of the Filter stage learn together, under the rules on samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// Each has weights of its own.
    Independent,
    /// All have the same, which follow the mean of their gradients: equation (1).
    Shared,
    /// Each learns, and then takes the mean of its weights and its two neighbours' on a ring.
    /// [`Engine::with_network`](crate::Engine::with_network) puts any other network in its place.
    Diffusion,
}

/// Which mains frequency the Hum stage looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mains {
    /// Either.
    Auto,
    /// As in most of the world.
    Hz50,
    /// As in most of the Americas.
    Hz60,
}

/// What the Noise stage must leave unharmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Material {
    /// Music while notes are held, and voice otherwise.
    Auto,
    /// Speech. Whatever stays for long is noise.
    Voice,
    /// Music. Only a steady floor between the partials is noise.
    Music,
}

/// One filter of the family. `None` leaves a value to the stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adaptation {
    /// Which taps share a weight.
    pub algorithm: Algorithm,
    /// L, in samples for the Filter stage and in frames for the Noise stage.
    pub length: Option<usize>,
    /// K. Only PWS reads it, and no further than L.
    pub free: Option<usize>,
    /// The step of the free weights.
    pub step: Option<f32>,
    /// The step of the shared weight.
    pub shared_step: Option<f32>,
}

impl Adaptation {
    /// `algorithm`, with everything else left to the stage.
    pub const fn new(algorithm: Algorithm) -> Self {
        Self { algorithm, length: None, free: None, step: None, shared_step: None }
    }

    /// L and K, with `auto` standing in for those that are not set.
    pub(crate) fn shape(&self, auto: Shape, max_length: usize) -> Shape {
        let length = self.length.unwrap_or(auto.length).clamp(1, max_length);
        let free = match self.algorithm {
            Algorithm::Lms => length,
            Algorithm::Wslms => 0,
            Algorithm::Pws => self.free.unwrap_or(auto.free).min(length),
        };
        Shape { length, free }
    }
}

/// L and K. They are all that tells LMS, WSLMS and PWS apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// L, all the taps.
    pub length: usize,
    /// K, those that have a weight of their own.
    pub free: usize,
}

impl Shape {
    /// L - K, the taps that share one weight.
    pub fn shared(self) -> usize {
        self.length - self.free
    }

    /// How many weights there are: K, and one more if any taps share it.
    pub fn weights(self) -> usize {
        self.free + self.shared().min(1)
    }
}

/// The stage that removes what a reference, or the input's own past, predicts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FilterSettings {
    /// Off, the stage passes its input and keeps its weights.
    pub on: bool,
    /// Holds the weights where they are.
    pub freeze: bool,
    /// The filter, on samples.
    pub adaptation: Adaptation,
    /// How the steps are read.
    pub rule: Rule,
    /// What the filter hears.
    pub source: Source,
    /// How many samples late it hears [`Source::Own`]. 1 is one-step prediction.
    pub delay: usize,
    /// What is passed on.
    pub output: Output,
    /// How the channels learn together.
    pub link: Link,
}

/// The stage that removes mains hum and buzz.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HumSettings {
    /// Off, the stage passes its input and forgets the hum.
    pub on: bool,
    /// Where it looks.
    pub mains: Mains,
}

/// The stage that removes noise for which there is no reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoiseSettings {
    /// An engine that is built with this off has no latency.
    pub on: bool,
    /// Holds the estimate of the noise where it is, like a noise print.
    pub freeze: bool,
    /// The filter, on band powers.
    pub adaptation: Adaptation,
    /// The most that any band is turned down.
    pub reduction_db: f32,
    /// Lets a small network refine the gain for speech, and tell speech from music.
    pub guide: bool,
    /// What must come through.
    pub material: Material,
}

/// The whole engine. Any field may change while audio runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The first stage.
    pub filter: FilterSettings,
    /// The second stage.
    pub hum: HumSettings,
    /// The third stage.
    pub noise: NoiseSettings,
    /// From 0, the input, to 1, the cleaned signal.
    pub mix: f32,
    /// The last gain. Bypass ignores it.
    pub output_db: f32,
    /// Plays what is taken away instead of what is left.
    pub listen: bool,
    /// Plays the input, as late as the cleaned signal. The stages keep learning.
    pub bypass: bool,
}

impl Settings {
    /// A stage's filter.
    pub fn adaptation(&self, stage: Stage) -> &Adaptation {
        match stage {
            Stage::Filter => &self.filter.adaptation,
            Stage::Noise => &self.noise.adaptation,
        }
    }

    /// Its L and K at `rate`, with `auto` worked out.
    pub fn shape(&self, stage: Stage, rate: f32) -> Shape {
        match stage {
            Stage::Filter => self.filter.shape(rate),
            Stage::Noise => self.noise.shape(),
        }
    }

    /// Whether it holds what it has learned.
    pub fn is_frozen(&self, stage: Stage) -> bool {
        match stage {
            Stage::Filter => self.filter.freeze,
            Stage::Noise => self.noise.freeze,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            filter: FilterSettings {
                on: true,
                freeze: false,
                adaptation: Adaptation::new(Algorithm::Lms),
                rule: Rule::Auto,
                source: Source::Sidechain,
                delay: 1,
                output: Output::Residual,
                link: Link::Independent,
            },
            hum: HumSettings { on: true, mains: Mains::Auto },
            noise: NoiseSettings {
                on: true,
                freeze: false,
                adaptation: Adaptation::new(Algorithm::Wslms),
                reduction_db: 24.0,
                guide: true,
                material: Material::Auto,
            },
            mix: 1.0,
            output_db: 0.0,
            listen: false,
            bypass: false,
        }
    }
}
