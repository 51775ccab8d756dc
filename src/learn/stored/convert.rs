//! Between the learners' types and the stored ones.

use super::format1 as stored;
use crate::learn::Model;
use crate::learn::learners::{
    Additive, Classifier, Kernel, KernelSvm, Neighbours, Predictor, Voter,
};
use crate::learn::points::{Dense, Layout, Points};
use crate::learn::scale::{Scaler, Standard};
use crate::learn::tree::{Ensemble, Link, Node, Test};

fn each<A, B>(items: Vec<A>, convert: impl FnMut(A) -> B) -> Vec<B> {
    items.into_iter().map(convert).collect()
}

impl From<Model> for stored::Model {
    fn from(Model { selected, scaler, predictor }: Model) -> Self {
        Self {
            selected,
            scaling: scaler.map(|scaler| each(scaler.0, |column| (column.mean, column.factor))),
            bases: each(predictor.bases, |(learner, base)| (learner, base.into())),
            last: predictor.last.into(),
        }
    }
}

impl From<stored::Model> for Model {
    fn from(stored::Model { selected, scaling, bases, last }: stored::Model) -> Self {
        let scaler = |columns| Scaler(each(columns, |(mean, factor)| Standard { mean, factor }));
        let bases = each(bases, |(learner, base)| (learner, base.into()));
        let predictor = Predictor { bases, last: last.into() };
        Self { selected, scaler: scaling.map(scaler), predictor }
    }
}

impl From<Classifier> for stored::Classifier {
    fn from(classifier: Classifier) -> Self {
        match classifier {
            Classifier::Trees(Ensemble { width, tests, trees, link }) => Self::Trees {
                width,
                tests: each(tests, |test| (test.column, test.threshold)),
                trees: each(trees, |tree| each(tree, |node| (node.test, node.skip, node.value))),
                link: match link {
                    Link::Mean => stored::Link::Mean,
                    Link::LogOdds(prior) => stored::Link::LogOdds(prior),
                },
            },
            Classifier::Additive(Additive { bias, weights, curves }) => {
                Self::Additive { bias, weights, curves }
            }
            Classifier::Kernel(KernelSvm { kernel, coefficients, bias }) => Self::Kernel {
                gamma: kernel.gamma,
                points: kernel.points.into(),
                coefficients,
                bias,
            },
            Classifier::Neighbours(Neighbours { wanted, points, voters }) => Self::Neighbours {
                wanted,
                points: points.into(),
                voters: each(voters, |voter| (voter.rows, voter.weight, voter.label)),
            },
        }
    }
}

impl From<stored::Classifier> for Classifier {
    fn from(classifier: stored::Classifier) -> Self {
        let node = |(test, skip, value)| Node { test, skip, value };
        match classifier {
            stored::Classifier::Trees { width, tests, trees, link } => Self::Trees(Ensemble {
                width,
                tests: each(tests, |(column, threshold)| Test { column, threshold }),
                trees: each(trees, |tree| each(tree, node)),
                link: match link {
                    stored::Link::Mean => Link::Mean,
                    stored::Link::LogOdds(prior) => Link::LogOdds(prior),
                },
            }),
            stored::Classifier::Additive { bias, weights, curves } => {
                Self::Additive(Additive { bias, weights, curves })
            }
            stored::Classifier::Kernel { gamma, points, coefficients, bias } => {
                let kernel = Kernel { gamma, points: points.into() };
                Self::Kernel(KernelSvm { kernel, coefficients, bias })
            }
            stored::Classifier::Neighbours { wanted, points, voters } => {
                let voters = each(voters, |(rows, weight, label)| Voter { rows, weight, label });
                Self::Neighbours(Neighbours { wanted, points: points.into(), voters })
            }
        }
    }
}

impl From<Points> for stored::Points {
    fn from(Points { count, layout }: Points) -> Self {
        let layout = match layout {
            Layout::Bits { columns, ones } => stored::Layout::Bits { columns, ones },
            Layout::Dense(Dense { columns, ranges }) => stored::Layout::Dense { columns, ranges },
            Layout::Sparse { columns, squared_norms } => {
                stored::Layout::Sparse { columns, squared_norms }
            }
        };
        Self { count, layout }
    }
}

impl From<stored::Points> for Points {
    fn from(stored::Points { count, layout }: stored::Points) -> Self {
        let layout = match layout {
            stored::Layout::Bits { columns, ones } => Layout::Bits { columns, ones },
            stored::Layout::Dense { columns, ranges } => Layout::Dense(Dense { columns, ranges }),
            stored::Layout::Sparse { columns, squared_norms } => {
                Layout::Sparse { columns, squared_norms }
            }
        };
        Self { count, layout }
    }
}
