//! Recipes: files that say all that goes into a model, so that anyone can build the same bytes.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::TrainingError;
use super::apk_recipe::AppRecipe;
use super::error::{parse, unusable};
use super::mail::MailRecipe;
use super::manifests::ManifestRecipe;
use crate::learn::Progress;
use crate::model::Model;

/// What every recipe says. The rest depends on its kind.
#[derive(Deserialize)]
struct Head {
    kind: RecipeKind,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum RecipeKind {
    /// From tables of permissions, intents or calls.
    Apk,
    /// From whole manifests.
    Manifest,
    Mail,
}

/// Builds the model of a recipe. The paths in the recipe start from the folder `data`.
///
/// A mail recipe leaves out the sources named in `without`.
pub fn build(
    recipe: &Path,
    data: &Path,
    without: &[String],
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Model, TrainingError> {
    let text = fs::read_to_string(recipe).map_err(|error| unusable(recipe, error))?;
    match parse::<Head>(recipe, &text)?.kind {
        RecipeKind::Mail => parse::<MailRecipe>(recipe, &text)?
            .without(recipe, without)?
            .build(recipe, data, progress),
        _ if !without.is_empty() => {
            Err(unusable(recipe, "only a mail recipe can leave out a source"))
        }
        RecipeKind::Apk => parse::<AppRecipe>(recipe, &text)?.build(recipe, data, progress),
        RecipeKind::Manifest => {
            parse::<ManifestRecipe>(recipe, &text)?.build(recipe, data, progress)
        }
    }
}
