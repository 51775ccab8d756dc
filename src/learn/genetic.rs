//! The genetic algorithm behind both AFSGA and the stack's tuning.

use rand::RngExt;
use serde::Serialize;

use super::random::Generator;

/// What is searched: how chromosomes are made, changed and scored.
pub(super) trait Species {
    type Chromosome: Copy;

    fn random(&self, generator: &mut Generator) -> Self::Chromosome;
    /// Gives `child` some of the genes of `mate`.
    fn cross(
        &self,
        child: &mut Self::Chromosome,
        mate: &Self::Chromosome,
        generator: &mut Generator,
    );
    fn mutate(&self, child: &mut Self::Chromosome, generator: &mut Generator);
    fn fitness(&self, chromosome: &Self::Chromosome) -> f64;
}

/// The fitness of one generation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Generation {
    /// That of its fittest chromosome.
    pub best: f64,
    /// The mean over its population.
    pub mean: f64,
}

/// A generational search with tournaments of two, in which the fittest chromosome always survives.
pub(super) struct Search {
    pub population: usize,
    pub generations: usize,
    /// The chance that a child has two parents.
    pub crossover: f64,
    /// The chance that a child is mutated.
    pub mutation: f64,
}

impl Search {
    /// Returns the fittest chromosome and the fitness curve.
    pub fn run<S: Species>(
        &self,
        species: &S,
        generator: &mut Generator,
    ) -> (S::Chromosome, Vec<Generation>) {
        let mut parents: Vec<_> = (0..self.population).map(|_| species.random(generator)).collect();
        let mut fitness: Vec<_> = parents.iter().map(|parent| species.fitness(parent)).collect();
        let (mut children, mut child_fitness) = (parents.clone(), fitness.clone());
        let mut curve = Vec::with_capacity(self.generations);
        let mut best = fittest(&fitness);
        for _ in 0..self.generations {
            (children[0], child_fitness[0]) = (parents[best], fitness[best]);
            for (child, score) in children.iter_mut().zip(&mut child_fitness).skip(1) {
                let parent = tournament(&fitness, generator);
                *child = parents[parent];
                let crossed = generator.random::<f64>() < self.crossover;
                if crossed {
                    species.cross(child, &parents[tournament(&fitness, generator)], generator);
                }
                let mutated = generator.random::<f64>() < self.mutation;
                if mutated {
                    species.mutate(child, generator);
                }
                *score = if crossed || mutated { species.fitness(child) } else { fitness[parent] };
            }
            std::mem::swap(&mut parents, &mut children);
            std::mem::swap(&mut fitness, &mut child_fitness);
            best = fittest(&fitness);
            curve.push(Generation {
                best: fitness[best],
                mean: fitness.iter().sum::<f64>() / fitness.len() as f64,
            });
        }
        (parents[best], curve)
    }
}

/// The first of the best, so that a survivor keeps its place against an equal.
fn fittest(fitness: &[f64]) -> usize {
    (1..fitness.len())
        .fold(0, |best, other| if fitness[other] > fitness[best] { other } else { best })
}

fn tournament(fitness: &[f64], generator: &mut Generator) -> usize {
    let [one, other] = [(); 2].map(|()| generator.random_range(0..fitness.len()));
    if fitness[one] >= fitness[other] { one } else { other }
}
