//! Who learns from whom, in the network LMS of Solo, "LMS: past, present and future", section 4.

use std::fmt;

/// A dense matrix.
pub type Matrix = nalgebra::DMatrix<f64>;

/// How far from 1 a column may sum: the rounding of shares that were worked out as `f32`.
const TOLERANCE: f64 = 1e-6;
/// In the order in which they are applied.
const NAMES: [&str; 3] = ["A1", "A0", "A2"];

/// Three combination matrices. Entry (l, k) of each is the share that node k takes from node l.
/// At each sample, node k does this:
///
/// ```text
/// φ_k = Σ A1(l, k) w_l
/// ψ_k = Σ A0(l, k) φ_l + mu x_k (d_k - x_k·φ_k)
/// w_k = Σ A2(l, k) ψ_l
/// ```
///
/// ```
/// use sordino_dsp::{Matrix, Network};
///
/// let shares = Matrix::from_row_slice(2, 2, &[0.9, 0.3, 0.1, 0.7]);
/// let network = Network::combine_then_adapt(shares)?;
/// assert!((network.influence()[0] - 0.75).abs() < 1e-12);
/// # Ok::<(), sordino_dsp::NetworkError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    matrices: [Matrix; 3],
    influence: Vec<f64>,
}

impl Network {
    /// Any network, from A1, A0 and A2. Each must be stochastic by columns, and their product
    /// primitive: Solo's assumption N1.
    pub fn new(a1: Matrix, a0: Matrix, a2: Matrix) -> Result<Self, NetworkError> {
        let (nodes, matrices) = (a1.nrows(), [a1, a0, a2]);
        for (name, matrix) in NAMES.into_iter().zip(&matrices) {
            check_stochastic(name, matrix, nodes)?;
        }
        let [a1, a0, a2] = &matrices;
        let product = a1 * a0 * a2;
        check_primitive(&product)?;
        let influence = (a2 * perron_vector(product)).as_slice().to_vec();
        Ok(Self { matrices, influence })
    }

    /// Each node learns, and then takes these `shares` of its neighbours' weights: A2 alone.
    pub fn adapt_then_combine(shares: Matrix) -> Result<Self, NetworkError> {
        Self::new(identity(&shares), identity(&shares), shares)
    }

    /// Each node takes these `shares`, and learns from there: A1 alone.
    pub fn combine_then_adapt(shares: Matrix) -> Result<Self, NetworkError> {
        Self::new(shares.clone(), identity(&shares), identity(&shares))
    }

    /// Each node takes these `shares`, but finds its error with its own weights: A0 alone.
    pub fn consensus(shares: Matrix) -> Result<Self, NetworkError> {
        Self::new(identity(&shares), shares.clone(), identity(&shares))
    }

    /// Equal shares for each node itself and its two neighbours on a ring.
    pub fn ring(nodes: usize) -> Matrix {
        let near = |l: usize, k: usize| l.abs_diff(k) <= 1 || l.abs_diff(k) == nodes - 1;
        Matrix::from_fn(nodes, nodes, |l, k| f64::from(near(l, k)) / nodes.min(3) as f64)
    }

    /// Equal shares for all. Adapt-then-combine on these is the multichannel weight-sharing LMS of
    /// equation (1): one set of weights, which follows the mean of the nodes' gradients.
    pub fn complete(nodes: usize) -> Matrix {
        Matrix::repeat(nodes, nodes, 1.0 / nodes as f64)
    }

    /// How many nodes it has.
    pub fn nodes(&self) -> usize {
        self.influence.len()
    }

    /// A1, A0 and A2.
    pub fn matrices(&self) -> &[Matrix; 3] {
        &self.matrices
    }

    /// Solo's α: each node's share in what the network learns. It is A2 times the Perron vector of
    /// A1 A0 A2, and sums to 1.
    pub fn influence(&self) -> &[f64] {
        &self.influence
    }

    pub(crate) fn check_size(&self, channels: usize) -> Result<(), NetworkError> {
        let nodes = self.nodes();
        if nodes == channels { Ok(()) } else { Err(NetworkError::Channels { nodes, channels }) }
    }
}

fn identity(like: &Matrix) -> Matrix {
    Matrix::identity(like.nrows(), like.nrows())
}

fn check_stochastic(matrix: &'static str, a: &Matrix, nodes: usize) -> Result<(), NetworkError> {
    if nodes == 0 || a.shape() != (nodes, nodes) {
        return Err(NetworkError::Size { matrix, rows: a.nrows(), columns: a.ncols(), nodes });
    }
    for (column, shares) in a.as_slice().chunks(nodes).enumerate() {
        if let Some(row) = shares.iter().position(|share| share.is_nan() || *share < 0.0) {
            return Err(NetworkError::Share { matrix, row, column, share: shares[row] });
        }
        let sum: f64 = shares.iter().sum();
        if (sum - 1.0).abs() > TOLERANCE {
            return Err(NetworkError::Sum { matrix, column, sum });
        }
    }
    Ok(())
}

fn check_primitive(product: &Matrix) -> Result<(), NetworkError> {
    if let Some((from, to)) = lasting_gap(product + identity(product)) {
        return Err(NetworkError::Disconnected { from, to });
    }
    lasting_gap(product.clone()).map_or(Ok(()), |_| Err(NetworkError::Periodic))
}

/// An entry that is still zero in a high power of `paths`. Those of a primitive matrix are all
/// positive from the power (N - 1)² + 1 on, which is Wielandt's bound.
fn lasting_gap(mut paths: Matrix) -> Option<(usize, usize)> {
    let nodes = paths.nrows();
    for _ in 0..=(nodes * nodes).ilog2() {
        paths = paths.map(|share| f64::from(share > 0.0));
        paths = &paths * &paths;
    }
    paths.iter().position(|&count| count == 0.0).map(|index| (index % nodes, index / nodes))
}

/// The column that all of a primitive matrix's columns tend to in its powers.
fn perron_vector(mut power: Matrix) -> Matrix {
    for _ in 0..f64::MANTISSA_DIGITS {
        power = &power * &power;
        power.column_iter_mut().for_each(|mut column| column /= column.sum());
    }
    power.columns(0, 1).into_owned()
}

/// Why some matrices are no network. Rows, columns and nodes count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are named as in the messages")]
pub enum NetworkError {
    /// A matrix is empty, is not square, or has not as many rows as A1.
    Size { matrix: &'static str, rows: usize, columns: usize, nodes: usize },
    /// A matrix is not stochastic: a share is negative, or not a number.
    Share { matrix: &'static str, row: usize, column: usize, share: f64 },
    /// A matrix is not stochastic: a column does not sum to 1.
    Sum { matrix: &'static str, column: usize, sum: f64 },
    /// The network is not primitive: what one node learns never reaches another.
    Disconnected { from: usize, to: usize },
    /// The network is not primitive: its weights go round in a cycle, and never meet.
    Periodic,
    /// The network has not one node for each channel.
    Channels { nodes: usize, channels: usize },
}

impl fmt::Display for NetworkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Size { nodes: 0, .. } => write!(f, "A1 is empty; a network needs a node"),
            Self::Size { matrix, rows, columns, nodes } => {
                write!(f, "{matrix} is {rows} by {columns}; it must be {nodes} by {nodes}")
            }
            Self::Share { matrix, row, column, share } => write!(
                f,
                "{matrix} is not stochastic: entry ({row}, {column}) is {share}; \
                 it must be from 0 to 1"
            ),
            Self::Sum { matrix, column, sum } => {
                write!(f, "{matrix} is not stochastic: column {column} sums to {sum}, not to 1")
            }
            Self::Disconnected { from, to } => write!(
                f,
                "A1 A0 A2 is not primitive: no path leads from node {from} to node {to}; add one"
            ),
            Self::Periodic => write!(
                f,
                "A1 A0 A2 is not primitive: it is periodic; let a node keep a share of its own"
            ),
            Self::Channels { nodes, channels } => {
                write!(f, "the network has {nodes} nodes, but there are {channels} channels")
            }
        }
    }
}

impl std::error::Error for NetworkError {}

#[cfg(test)]
mod tests {
    use super::*;

    fn two(rows: [f64; 4]) -> Matrix {
        Matrix::from_row_slice(2, 2, &rows)
    }

    fn complaint(network: Result<Network, NetworkError>) -> String {
        network.unwrap_err().to_string()
    }

    #[test]
    fn a_matrix_that_is_not_stochastic_is_named_with_its_fault() {
        let by_rows = Network::consensus(two([0.5, 0.5, 0.25, 0.75]));
        assert_eq!(complaint(by_rows), "A0 is not stochastic: column 0 sums to 0.75, not to 1");
        let negative = Network::adapt_then_combine(two([0.5, -0.5, 0.5, 1.5]));
        assert!(complaint(negative).starts_with("A2 is not stochastic: entry (0, 1) is -0.5"));
        for absurd in [f64::NAN, f64::INFINITY] {
            let network = Network::combine_then_adapt(two([absurd, 0.5, 0.5, 0.5]));
            assert!(complaint(network).starts_with("A1 is not stochastic"));
        }
    }

    #[test]
    fn matrices_of_the_wrong_size_are_refused() {
        let mixed = Network::new(Network::ring(3), Network::ring(4), Network::ring(3));
        assert_eq!(complaint(mixed), "A0 is 4 by 4; it must be 3 by 3");
        assert!(complaint(Network::consensus(Network::ring(0))).contains("empty"));
    }

    #[test]
    fn a_network_that_is_not_primitive_is_told_why() {
        let deaf = Network::adapt_then_combine(two([1.0, 0.5, 0.0, 0.5]));
        assert_eq!(deaf, Err(NetworkError::Disconnected { from: 1, to: 0 }));
        let swap = || two([0.0, 1.0, 1.0, 0.0]);
        assert_eq!(Network::consensus(swap()), Err(NetworkError::Periodic));
        // It is the product that counts, and two swaps leave each node alone.
        let twice = Network::new(swap(), Matrix::identity(2, 2), swap());
        assert!(matches!(twice, Err(NetworkError::Disconnected { .. })));
    }

    #[test]
    fn the_slowest_primitive_network_needs_no_self_loop() {
        for nodes in 3..12 {
            let mut cycle = Matrix::from_fn(nodes, nodes, |l, k| f64::from(k == (l + 1) % nodes));
            (cycle[(0, 1)], cycle[(nodes - 1, 1)]) = (0.5, 0.5);
            assert!(Network::consensus(cycle).is_ok(), "{nodes} nodes");
        }
    }

    #[test]
    fn every_node_of_a_ring_has_the_same_influence() {
        for nodes in 1..=32 {
            let network = Network::adapt_then_combine(Network::ring(nodes)).unwrap();
            assert!(network.influence().iter().all(|a| (a * nodes as f64 - 1.0).abs() < 1e-12));
        }
    }
}
