//! The steps around a learner: selection, balancing, splits and metrics, and the papers' figures.

use cribble::learn::{
    Balance, Dataset, Fitting, LearnError, Learner, Matrix, Metrics, Pipeline, Ranking, RowBuf,
    Select, Split,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::{Run, cribble, data};

#[test]
fn selection_scores_match_quinlans_weather_example() {
    // High humidity and wind on fourteen days, and whether there was play.
    let (humid, windy, played) = ("11110001000101", "01000110001101", "00111010111110");
    let day = |at: usize| {
        RowBuf::dense([humid, windy].map(|days| f32::from(days.as_bytes()[at] == b'1')))
    };
    let labels = played.bytes().map(|day| day == b'1').collect();
    let days = Dataset::new(Matrix::sparse(2, (0..14).map(day)), labels).unwrap();
    for (select, expected) in
        [("gain-ratio:2", [0.152, 0.049]), ("frequency-gap:9", [0.467, 0.267])]
    {
        let scores = select.parse::<Select>().unwrap().choose(&days, &Fitting::seeded(1)).scores;
        let rounded: Vec<_> =
            scores.iter().map(|&(column, score)| (column, (score * 1e3).round() / 1e3)).collect();
        assert_eq!(rounded, [(0, expected[0]), (1, expected[1])], "{select}");
    }
}

#[test]
fn afsga_finds_the_weighty_terms_and_skips_those_in_every_document() {
    let document = |at: u32| {
        let rare = (1..=1000).filter(move |term| term % 20 == at);
        RowBuf::sparse(
            rare.map(|term| (term, if term > 900 { 9.0 } else { 1.0 })).chain([(0, 50.0)]),
        )
    };
    let labels = (0..20).map(|at| at < 5).collect();
    let counts = Dataset::new(Matrix::sparse(1001, (0..20).map(document)), labels).unwrap();
    let selection = Select::Afsga(10.0).choose(&counts, &Fitting::seeded(1));
    assert_eq!(selection.columns, Vec::from_iter(901..=1000));
    assert!(selection.fitness[799].best > 2.0 * selection.fitness[0].best);
    assert_eq!(
        Select::Afsga(100.0).choose(&counts, &Fitting::seeded(1)).columns,
        Vec::from_iter(1..=1000)
    );
}

#[test]
fn names_are_checked_and_round_trip() {
    for name in ["none", "frequency-gap:149", "gain-ratio:20", "afsga:2.5"] {
        assert_eq!(name.parse::<Select>().unwrap().to_string(), name);
    }
    for name in ["", "afsga", "afsga:0", "afsga:101", "afsga:nan", "gain-ratio:0", "gain-ratio:-1"]
    {
        assert!(name.parse::<Select>().is_err(), "{name}");
    }
    assert!(
        "xgboost".parse::<Learner>().unwrap_err().to_string().contains("forest, tree, boosting")
    );
}

/// 400 rows in four far-apart clusters, and 40 of the other class on the edge of one of them.
fn clusters(minority: bool) -> Dataset {
    let mut random = Pcg64::seed_from_u64(1);
    let row = |at: usize| {
        let (centre, shift) = if at < 400 { (at % 4, 0.0) } else { (0, 0.3) };
        RowBuf::dense(
            (0..4)
                .map(|column| 10.0 * f32::from(column == centre) + shift + random.random::<f32>()),
        )
    };
    let labels = (0..440).map(|at| (at >= 400) == minority).collect();
    Dataset::new(Matrix::numeric(4, (0..440).map(row)), labels).unwrap()
}

#[test]
fn balancing_evens_out_whichever_class_is_smaller() {
    for data in [true, false].map(clusters) {
        for (balance, rows, clusters) in [
            (Balance::Undersample, 40..=40, None),
            (Balance::Smote, 400..=400, None),
            (Balance::Cil, 41..=120, Some(4)),
            (Balance::CilDrawn, 40..=80, Some(4)),
            (Balance::CilUnclustered, 41..=120, None),
        ] {
            let trace = Pipeline { balance, ..Pipeline::default() }
                .fit(&data, &Fitting::seeded(1))
                .unwrap()
                .trace;
            assert!(
                trace.rows[0] == trace.rows[1] && rows.contains(&trace.rows[0]),
                "{balance}: {:?}",
                trace.rows
            );
            assert_eq!(trace.elbow.map(|elbow| elbow.clusters), clusters);
        }
    }
}

#[test]
fn too_little_to_learn_from_is_an_error() {
    let data = clusters(true);
    let error = |rows: std::ops::Range<usize>, balance, learner| {
        let pipeline = Pipeline { balance, learner, ..Pipeline::default() };
        pipeline
            .fit(&data.take_rows(&Vec::from_iter(rows)), &Fitting::seeded(1))
            .unwrap_err()
            .to_string()
    };
    assert!(error(0..400, Balance::None, Learner::Forest).contains("one class only"));
    assert!(error(0..401, Balance::Smote, Learner::Forest).contains("SMOTE needs 2"));
    assert!(error(0..404, Balance::None, Learner::GaStack).contains("the stack needs 5"));
    assert_eq!(data.with_weights(vec![0.0; 440]).unwrap_err(), LearnError::Weight(1));
}

#[test]
fn folds_test_every_row_once_in_proportion_and_keep_groups_whole() {
    let labels: Vec<bool> = (0..600).map(|row| row < 120).collect();
    let groups: Vec<usize> = (0..600).map(|row| row / 4).collect();
    let grouped = Split::grouped(&labels, &groups, 5, 1).unwrap();
    for folds in [&Split::stratified(&labels, 5, 1).unwrap(), &grouped] {
        let mut tested: Vec<usize> = folds.iter().flat_map(|fold| fold.test.clone()).collect();
        tested.sort_unstable();
        assert_eq!(tested, Vec::from_iter(0..600));
        for fold in folds {
            assert_eq!(
                (fold.train.len(), fold.test.iter().filter(|&&row| labels[row]).count()),
                (480, 24)
            );
        }
    }
    for Split { train, test } in &grouped {
        assert!(test.iter().all(|&row| train.iter().all(|&other| groups[other] != groups[row])));
    }
    assert_eq!(
        Split::by_date(&[3, 1, 2, 3, 3], 0.2).unwrap(),
        Split { train: vec![1, 2], test: vec![0, 3, 4] }
    );
    assert!(Split::by_date(&[1, 1], 0.5).is_err());
}

#[test]
fn tied_scores_are_ranked_together() {
    let labels = [true, true, false, true, false, false];
    let scores = [0.9, 0.6, 0.6, 0.4, 0.2, 0.2];
    let ranking = Ranking::new(&labels, &scores);
    assert_eq!(ranking.auc(), Some(7.5 / 9.0));
    assert_eq!(
        (ranking.detection_at(0.01), ranking.detection_at(0.34)),
        (Some(1.0 / 3.0), Some(1.0))
    );
    assert_eq!(
        Metrics::at(ranking.threshold_at(0.0), &labels, &scores).confusion.true_positives,
        1
    );
    assert_eq!(Metrics::at(ranking.best_f1_threshold(), &labels, &scores).f1, 6.0 / 7.0);
    assert_eq!(Metrics::at(0.5, &[true, true], &[0.1, 0.9]).auc, None);
}

fn measures(table: &str, options: &str) -> serde_json::Value {
    let mut command = cribble();
    command
        .args(["evaluate", "table"])
        .arg(data(table))
        .args(["--format", "json"])
        .args(options.split(' '));
    Run::of(&mut command).lines().remove(0)["metrics"].take()
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn cil_comes_within_reach_of_its_paper() {
    for (table, class, published) in [
        ("uci/letter-recognition.data", "--label first --positive A", 0.989),
        ("uci/ionosphere.data", "--label last --positive b", 0.897),
        ("uci/cmc.data", "--label last --positive 2", 0.376),
    ] {
        let f1 = measures(table, &format!("{class} --balance cil"))["f1"].as_f64().unwrap();
        assert!(f1 > published - 0.03, "{table}: {f1}");
    }
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn the_stack_beats_its_paper() {
    let options = "--positive malware --columns permissions --learner ga-stack --holdout 0.3";
    let measures = measures("android/drebin215/table.csv.gz", options);
    assert!(
        measures["accuracy"].as_f64() > Some(0.9415) && measures["auc"].as_f64() > Some(0.981),
        "{measures}"
    );
}
