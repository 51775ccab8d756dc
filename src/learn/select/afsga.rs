//! AFSGA: repeated genetic searches for 55 terms with a high summed TF-IDF and few empty cells.
//!
//! Each search's best chromosome joins the selection and leaves the pool. Labels play no part.

use rand::RngExt;

use crate::learn::genetic::{Search, Species};
use crate::learn::random::Generator;
use crate::learn::{Fitting, Generation, Matrix};

const GENES: usize = 55;
const SEARCH: Search = Search { population: 200, generations: 800, crossover: 0.8, mutation: 0.2 };

/// A term's sums over all documents, which make a fitness call independent of their number.
#[derive(Clone, Copy)]
struct Term {
    column: u32,
    tf_idf: f32,
    /// The share of documents that lack the term.
    sparsity: f32,
}

/// Returns `percent` of the terms that occur, each with its summed TF-IDF, and the first search's curve.
pub fn choose(
    counts: &Matrix,
    percent: f64,
    fitting: &Fitting,
) -> (Vec<(u32, f64)>, Vec<Generation>) {
    let mut pool = Pool::of(counts);
    let wanted = (pool.0.len() as f64 * percent / 100.0).ceil() as usize;
    let step = fitting.stage("selecting terms", wanted.div_ceil(GENES));
    let mut generator = fitting.seed_for("afsga").generator();
    let (mut chosen, mut first_curve) = (Vec::new(), None);
    while chosen.len() < wanted && !pool.0.is_empty() {
        let mut best = if pool.0.len() > GENES {
            let (chromosome, curve) = SEARCH.run(&pool, &mut generator);
            first_curve.get_or_insert(curve);
            pool.remove(chromosome)
        } else {
            std::mem::take(&mut pool.0)
        };
        best.sort_by(|a, b| b.tf_idf.total_cmp(&a.tf_idf));
        best.truncate(wanted - chosen.len());
        chosen.extend(best.iter().map(|term| (term.column, f64::from(term.tf_idf))));
        step();
    }
    (chosen, first_curve.unwrap_or_default())
}

/// The terms that are still to be had. A gene is a position in it.
struct Pool(Vec<Term>);

impl Pool {
    fn of(counts: &Matrix) -> Self {
        let mut sums = vec![(0.0, 0.0); counts.width()];
        for (column, count) in counts.rows().flat_map(|row| row.cells()) {
            let (occurrences, documents) = &mut sums[column as usize];
            *occurrences += f64::from(count);
            *documents += 1.0;
        }
        let all = counts.height() as f64;
        // The paper's idf is undefined for a term that is in no document or in all of them.
        let defined =
            (0..).zip(sums).filter(|&(_, (_, documents))| documents > 0.0 && documents < all);
        let terms = defined.map(|(column, (occurrences, documents))| Term {
            column,
            tf_idf: (occurrences * ((all - documents) / documents).ln()) as f32,
            sparsity: (1.0 - documents / all) as f32,
        });
        Self(terms.collect())
    }

    fn remove(&mut self, mut genes: [u32; GENES]) -> Vec<Term> {
        genes.sort_unstable();
        genes.iter().rev().map(|&gene| self.0.swap_remove(gene as usize)).collect()
    }
}

impl Species for Pool {
    type Chromosome = [u32; GENES];

    fn random(&self, generator: &mut Generator) -> Self::Chromosome {
        let genes = rand::seq::index::sample(generator, self.0.len(), GENES);
        std::array::from_fn(|at| genes.index(at) as u32)
    }

    fn cross(
        &self,
        child: &mut Self::Chromosome,
        mate: &Self::Chromosome,
        generator: &mut Generator,
    ) {
        let [one, other] = [(); 2].map(|()| generator.random_range(0..=GENES));
        for at in one.min(other)..one.max(other) {
            if child[at] != mate[at] && !child.contains(&mate[at]) {
                child[at] = mate[at];
            }
        }
    }

    fn mutate(&self, child: &mut Self::Chromosome, generator: &mut Generator) {
        let gene = generator.random_range(0..self.0.len() as u32);
        if !child.contains(&gene) {
            child[generator.random_range(0..GENES)] = gene;
        }
    }

    fn fitness(&self, chromosome: &Self::Chromosome) -> f64 {
        let terms = chromosome.iter().map(|&gene| self.0[gene as usize]);
        let (tf_idf, sparsity) =
            terms.fold((0.0, 0.0), |sums, term| (sums.0 + term.tf_idf, sums.1 + term.sparsity));
        f64::from(tf_idf / (sparsity / GENES as f32).exp())
    }
}
