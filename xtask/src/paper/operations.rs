//! The first paper's Table I, by counting.

use std::cell::Cell;
use std::ops::{Add, Mul, Sub};

use sordino_dsp::Shape;
use sordino_tests::measure::sdr_db;
use sordino_tests::signals::hiss;
use sordino_tests::trial::Trial;

use super::report::{Section, list};
use super::simulations::{NAMES, SHAPES};

const MUS: [f64; 2] = [2e-3, 1e-5];
const SAMPLES: usize = 1_000;
/// Single precision leaves the engine's errors this close to the equations'.
const SAME_DB: f32 = 100.0;

/// Additions and multiplications.
type Count = [usize; 2];

thread_local!(static COUNT: Cell<Count> = const { Cell::new([0; 2]) });

/// A number that counts what is done to it.
#[derive(Clone, Copy)]
struct Counted(f64);

fn tally(kind: usize) {
    let mut count = COUNT.get();
    count[kind] += 1;
    COUNT.set(count);
}

macro_rules! counted {
    ($trait:ident, $method:ident, $kind:literal) => {
        impl $trait for Counted {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                tally($kind);
                Self(self.0.$method(other.0))
            }
        }
    };
}

counted!(Add, add, 0);
counted!(Sub, sub, 0);
counted!(Mul, mul, 1);

#[derive(Clone, Copy, PartialEq)]
enum Sum {
    /// Added up wherever the equations have it.
    AsPrinted,
    /// Kept from sample to sample, as in the engine.
    Running,
}

/// Equations (5) to (7). Returns the cost of one estimate, error and update, and whether the errors
/// were the engine's.
fn count(shape: Shape, sum: Sum) -> ([Count; 3], bool) {
    let (Shape { length, free }, zero) = (shape, Counted(0.0));
    let [x, d] = [1, 2].map(|seed| hiss(SAMPLES, 0.0, seed));
    let (mut taps, mut weights) = (vec![zero; length + 1], vec![zero; free]);
    let (mut shared, mut running, mut costs, mut errors) = (zero, zero, [[0; 2]; 3], vec![]);
    for (&x, &d) in x.iter().zip(&d) {
        taps.rotate_right(1);
        taps[0] = Counted(x.into());
        if sum == Sum::Running && free < length {
            running = running + taps[free] - taps[length];
        }
        let tail = || match sum {
            Sum::AsPrinted => taps[free..length].iter().copied().reduce(Add::add),
            Sum::Running => (free < length).then_some(running),
        };

        let products = weights.iter().zip(&taps).map(|(&w, &x)| w * x);
        let y = products.chain(tail().map(|tail| shared * tail)).reduce(Add::add);
        costs[0] = COUNT.take();
        let e = Counted(d.into()) - y.unwrap_or(zero);
        costs[1] = COUNT.take();
        if free > 0 {
            let mu_e = Counted(MUS[0]) * e;
            weights.iter_mut().zip(&taps).for_each(|(w, &x)| *w = *w + mu_e * x);
        }
        if let Some(tail) = tail() {
            shared = shared + Counted(MUS[1]) * e * tail;
        }
        costs[2] = COUNT.take();
        errors.push(e.0 as f32);
    }
    (costs, sdr_db(&errors, &Trial::single(shape, MUS).errors(&[x], &[d])[0]) > SAME_DB)
}

pub fn counts() -> Section {
    let setup = "Additions + multiplications for one sample at L = 50 and K = 25. They are counted in \
        scalar code that is checked to give the engine's errors, as the engine's own loops are SIMD.";
    let mut section = Section::new("Table I: operations", setup);
    let Shape { length: l, free: k } = SHAPES[2];
    let printed = [
        [[l - 1, l], [1, 0], [l, l + 1]],
        [[l - 1, 1], [1, 0], [l + 1, 2]],
        [[l - 1, k + 1], [1, 0], [l, k + 2]],
    ];
    let show = |[additions, products]: Count| format!("{additions} + {products}");
    let mut all_same = true;
    let mut count = |shape, sum| {
        let (costs, same) = count(shape, sum);
        all_same &= same;
        costs
    };
    for ((name, shape), printed) in NAMES.iter().zip(SHAPES).zip(printed) {
        let (what, costs) =
            (format!("{name}: estimate, error, update"), count(shape, Sum::AsPrinted));
        section.claim(&what, list(printed, show), list(costs, show), costs == printed);
    }
    for (name, shape) in NAMES.iter().zip(SHAPES).skip(1) {
        let totals = [l, 10 * l].map(|length| {
            let costs = count(Shape { length, ..shape }, Sum::Running);
            [0, 1].map(|kind| costs.iter().map(|cost| cost[kind]).sum())
        });
        let what = format!("{name} with a running sum, in all, at L = 50 and 500");
        section.check(&what, "the same", list(totals, show), totals[0] == totals[1]);
    }
    let found = if all_same { "the same" } else { "others" };
    section.check("The engine's errors, to 100 dB", "the same", found, all_same);
    section
}
