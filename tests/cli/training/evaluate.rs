//! `cribble evaluate`, and the tables that it and `cribble train` read.

use std::io::Write;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::Value;

use crate::support::{Run, Scratch, data};

/// A table in which `size` tells the classes apart, but not perfectly.
fn table() -> String {
    let mut random = Pcg64::seed_from_u64(1);
    let row = |row: usize| {
        let is_bad = row.is_multiple_of(3);
        let size = f64::from(u8::from(is_bad)) * 2.0 + random.random_range(0.0..3.0);
        let colour = ["red", "green", "blue"][random.random_range(0..3)];
        let flag = random.random_range(0..2);
        format!("{size:.2},{colour},{flag},{}\n", if is_bad { "bad" } else { "good" })
    };
    "size,colour,flag,class\n".to_owned() + &(0..120).map(row).collect::<String>()
}

/// The same table with one more column in front.
fn with_column(name: &str, cell: impl Fn(usize, &str) -> String) -> String {
    let line = |(at, line): (usize, &str)| match at {
        0 => format!("{name},{line}\n"),
        _ => format!("{},{line}\n", cell(at - 1, line)),
    };
    table().lines().enumerate().map(line).collect()
}

fn run(content: impl AsRef<[u8]>, options: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("rows.csv", content);
    let command = format!("evaluate table rows.csv {options}");
    scratch.run(&command.split_whitespace().collect::<Vec<_>>())
}

fn report(content: impl AsRef<[u8]>, options: &str) -> Value {
    let run = run(content, &format!("--format json {options}"));
    assert_eq!(run.status, 0, "{run:#?}");
    run.lines().remove(0)
}

fn measure(report: &Value, name: &str) -> f64 {
    report["metrics"][name].as_f64().unwrap()
}

const BY_NAME: &str = "--label class --positive bad --learner logistic";

#[test]
fn the_metrics_follow_from_the_confusion_matrix() {
    let report = report(table(), &format!("{BY_NAME} --folds 4 --repeats 2"));
    let count = |name: &str| report["confusion"][name].as_f64().unwrap();
    let (hits, false_positives, misses) =
        (count("true_positives"), count("false_positives"), count("false_negatives"));
    assert_eq!((hits + misses, false_positives + count("true_negatives")), (80.0, 160.0));
    let chance = (hits + misses) * (hits + false_positives) / 240.0;
    for (name, expected) in [
        ("accuracy", 1.0 - (false_positives + misses) / 240.0),
        ("precision", hits / (hits + false_positives)),
        ("pag", hits / (hits + false_positives)),
        ("recall", hits / 80.0),
        ("f1", 2.0 * hits / (2.0 * hits + false_positives + misses)),
        ("csi", hits / (hits + false_positives + misses)),
        ("ets", (hits - chance) / (hits + false_positives + misses - chance)),
    ] {
        assert!((measure(&report, name) - expected).abs() < 1e-12, "{name}");
    }
    assert!((0.85..1.0).contains(&measure(&report, "auc")));
    assert!(report["spread"]["f1"]["deviation"].as_f64().unwrap() > 0.0);
    assert_eq!(report["folds"].as_array().unwrap().len(), 8);
    assert_eq!(report["top_features"][0][0], "size");
}

#[test]
fn a_table_gives_the_same_result_however_it_is_saved() {
    let clean = table();
    let expected = report(&clean, BY_NAME)["metrics"].take();
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(clean.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"));
    let variants: [(&str, Vec<u8>); 9] = [
        ("gzip", gzipped.finish().unwrap()),
        ("decimal commas", clean.replace(',', ";").replace('.', ",").into()),
        ("UTF-16 with tabs", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("BOM and CRLF", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()),
        ("titles", format!("Export of 5 May\nMade by,,,\n\n{clean}").into()),
        ("empty rows", clean.replace("bad\n", "bad\n\n,,,\n").into()),
        ("capitals", clean.to_uppercase().replacen("BAD", " Bad ", 7).into()),
        ("closing separators", clean.replace('\n', ",\n").into()),
        ("row numbers", with_column("", |row, _| row.to_string()).into()),
    ];
    for (name, content) in variants {
        assert_eq!(report(content, BY_NAME)["metrics"], expected, "{name}");
    }
    let headless = clean.split_once('\n').unwrap().1;
    for (content, label) in [(headless, "last"), (headless, "4"), (&clean, "last")] {
        let options = format!("--label {label} --positive BAD --learner logistic");
        assert_eq!(report(content, &options)["metrics"], expected, "{label}");
    }
}

#[test]
fn a_table_that_cannot_be_used_is_an_error_that_names_the_cause() {
    let clean = table();
    let few = clean.replacen("bad", "good", 37);
    for (content, options, cause) in [
        (clean.replace("bad", "good"), "", "one class only"),
        (few, "", "too few minority rows"),
        (clean.clone() + "1.5,red,good\n", "", "line 122 is ragged: it has 3 cells"),
        (clean.clone() + "1.5x,red,0,good\n", "", r#"line 122: "1.5x" in column "size""#),
        (clean.clone() + "1.5,red,0,\n", "", "line 122 has no label"),
        (clean.replace("class", "kind"), "", r#"no column "class"; the columns are "size""#),
        (clean.clone(), "--ignore weight", r#"no column "weight""#),
        (clean.clone(), "--split date", "no date to split by"),
        (clean.clone(), "--split source", "2 distinct sources"),
        (String::new(), "", "no rows"),
        ("PK\x03\x04\0\0".to_owned(), "", "not a text table"),
        ("{\"class\": \"bad\"}\n{\"class\n".to_owned(), "", "line 2 is not a JSON object"),
    ] {
        let run = run(content, &format!("{BY_NAME} {options}"));
        assert!(run.status == 2 && run.stderr.contains(cause), "{cause}: {run:#?}");
    }
}

#[test]
fn a_field_that_a_json_row_lacks_is_a_missing_cell() {
    let cells = |row: usize| {
        let known = |every: usize, value: usize| (!row.is_multiple_of(every)).then_some(value);
        [("colour", known(7, row % 3)), ("flag", known(5, row % 2)), ("size", known(4, row % 9))]
    };
    let (mut csv, mut jsonl) = ("colour,flag,size,class\n".to_owned(), String::new());
    for row in 0..120 {
        let class = if row % 4 == 0 || row % 9 > 6 { "bad" } else { "good" };
        let mut object = serde_json::json!({"class": class});
        for (name, value) in cells(row) {
            let prefix = if name == "colour" { "c" } else { "" };
            let text = value.map(|value| format!("{prefix}{value}"));
            csv += &format!("{},", text.as_deref().unwrap_or("?"));
            text.into_iter().for_each(|text| object[name] = text.into());
        }
        csv += &format!("{class}\n");
        jsonl += &format!("{object}\n");
    }
    let [from_csv, from_json] = [csv, jsonl].map(|content| report(content, BY_NAME));
    assert_eq!(from_json["folds"][0]["features"], 7);
    assert_eq!(from_json["metrics"], from_csv["metrics"]);
}

#[test]
fn json_rows_that_each_bring_a_new_field_cost_no_square_of_memory() {
    let rows = |value: u8| -> String {
        (0..8000).map(|row| format!("{{\"label\": {}, \"k{row}\": {value}}}\n", row % 2)).collect()
    };
    let options = "--positive 1 --learner bayes --folds 2";
    assert_eq!(report(rows(1), options)["folds"][0]["features"], 8000);
    let refused = run(rows(2), options);
    assert!(refused.status == 2 && refused.stderr.contains("fields that rows lack"), "{refused:?}");
}

#[test]
fn a_source_for_each_of_many_rows_is_refused() {
    let rows: String =
        (0..15_000).map(|row| format!("{},app{row},{}\n", row % 3, row % 2)).collect();
    let run = run(format!("size,hash,label\n{rows}"), "--positive 1 --split source --source hash");
    assert!(run.status == 2 && run.stderr.contains("15000 sources are too many"), "{run:?}");
}

#[test]
fn a_source_with_a_very_long_name_is_printed() {
    let long = "x".repeat(70_000);
    let markets = with_column("market", |row, _| if row < 6 { &long } else { "south" }.to_owned());
    let run = run(markets, &format!("{BY_NAME} --split source --source market"));
    assert!(run.status == 0 && run.stdout.contains(&long), "{}", run.stderr);
}

#[test]
fn missing_cells_are_learnt_around() {
    let report = report(table() + "?,red,?,bad\n,?,1,good\n", BY_NAME);
    assert_eq!(report["rows"], 122);
    assert!(measure(&report, "auc") > 0.85);
}

#[test]
fn identifiers_are_left_out_and_leaks_are_pointed_out() {
    let expected = report(table(), BY_NAME)["metrics"].take();
    let hashes = with_column("hash", |row, _| format!("h{row}"));
    assert!(run(&hashes, BY_NAME).stderr.contains("look like identifiers"));
    assert_eq!(report(&hashes, BY_NAME)["metrics"], expected);

    let leaky =
        with_column("family", |_, line| if line.ends_with("bad") { "worm" } else { "" }.to_owned());
    assert!(run(&leaky, BY_NAME).stderr.contains("gives the label away"));
    assert_eq!(measure(&report(&leaky, BY_NAME), "auc"), 1.0);
    for choice in ["--ignore Family", "--columns size,col*,4"] {
        assert_eq!(report(&leaky, &format!("{BY_NAME} {choice}"))["metrics"], expected);
    }
}

/// With far more columns than rows, any step that saw the test rows would find columns that fit them.
#[test]
fn random_labels_give_a_chance_level_auc() {
    let mut random = Pcg64::seed_from_u64(2);
    let row = |row: usize| {
        let cells: String = (0..1000).map(|_| ["0,", "1,"][random.random_range(0..2)]).collect();
        format!("{cells}{}\n", u8::from(row.is_multiple_of(4)))
    };
    let noise: String = (0..200).map(row).collect();
    for pipeline in [
        "--select gain-ratio:20 --balance smote --learner logistic",
        "--select frequency-gap:20 --balance cil --trees 20",
    ] {
        let auc = measure(
            &report(&noise, &format!("--label last --positive 1 --folds 5 {pipeline}")),
            "auc",
        );
        assert!((0.35..0.65).contains(&auc), "{pipeline}: {auc}");
    }
}

#[test]
fn keeping_duplicates_together_takes_away_what_memory_gains() {
    let mut random = Pcg64::seed_from_u64(3);
    let copies =
        |app: usize| format!("app{app},{},{}\n", random.random::<f32>(), app % 2).repeat(4);
    let rows = "package,noise,label\n".to_owned() + &(0..150).map(copies).collect::<String>();
    let auc = |options: &str| {
        measure(&report(&rows, &format!("--positive 1 --learner tree {options}")), "auc")
    };
    assert!(auc("") > 0.95);
    for options in ["--split duplicates", "--split duplicates --holdout 0.5", "--group package"] {
        assert!(auc(options) < 0.65, "{options}");
    }
}

#[test]
fn rows_split_by_source_by_date_and_by_share() {
    let fold_rows = |report: &Value| -> Vec<u64> {
        report["folds"]
            .as_array()
            .unwrap()
            .iter()
            .map(|fold| fold["rows"].as_u64().unwrap())
            .collect()
    };
    let markets =
        with_column("market", |row, _| if row < 30 { "north" } else { "south" }.to_owned());
    let by_source = report(markets, &format!("{BY_NAME} --split source --source market"));
    assert_eq!(
        (fold_rows(&by_source), &by_source["folds"][0]["source"]),
        (vec![30, 90], &"north".into())
    );

    // In text order, month 9 would come after month 12.
    let dated = with_column("seen", |row, _| format!("2024/{}/1", if row < 100 { 9 } else { 12 }));
    assert_eq!(fold_rows(&report(dated, &format!("{BY_NAME} --split date --date seen"))), [20]);

    assert_eq!(fold_rows(&report(table(), &format!("{BY_NAME} --holdout 0.25"))), [30]);
    let thinned = report(table(), &format!("{BY_NAME} --thin 8"));
    assert_eq!((&thinned["rows"], &thinned["positives"]), (&90.into(), &10.into()));
}

#[test]
fn a_threshold_from_inner_folds_differs_by_fold() {
    let report = report(table(), &format!("{BY_NAME} --folds 3 --threshold inner"));
    assert_ne!(report["folds"][0]["threshold"], report["folds"][1]["threshold"]);
    assert!(measure(&report, "f1") > 0.65);
}

#[test]
fn every_choice_of_pipeline_runs() {
    let learners =
        ["forest", "tree", "boosting", "adaboost", "logistic", "svm", "svm-rbf", "knn", "bayes"];
    let balances = ["none", "undersample", "smote", "cil", "cil-unclustered"].iter().cycle();
    let selections = ["none", "frequency-gap:2", "gain-ratio:2"].iter().cycle();
    for ((learner, balance), select) in learners.iter().zip(balances).zip(selections) {
        let pipeline = format!("--select {select} --balance {balance} --learner {learner}");
        let report = report(table(), &format!("--label class --positive bad --folds 3 {pipeline}"));
        assert!(measure(&report, "auc") > 0.7, "{pipeline}: {}", report["metrics"]);
    }
}

#[test]
fn the_page_has_every_chart_and_base_learner_and_keeps_names_as_text() {
    let hostile = table().replace("size", "<script>size");
    let page = run(
        hostile,
        "--label class --positive bad --balance cil --learner ga-stack --holdout 0.3 --format html",
    )
    .stdout;
    for part in [
        "ROC curve",
        "Precision and recall",
        "Elbow method",
        "best accuracy",
        "<td>knn</td>",
        "&lt;script&gt;size",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert_eq!(page.matches("<svg").count(), 5);
    assert!(!page.contains("<script") && !page.contains("src="));
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn drebins_permission_columns_are_chosen_by_one_word() {
    let drebin = std::fs::read(data("android/drebin215/table.csv.gz")).unwrap();
    let report = report(drebin, "--positive malware --columns permissions --holdout 0.3");
    assert_eq!(report["folds"][0]["features"], 115);
    assert!(measure(&report, "accuracy") > 0.95);
}

#[test]
fn methods_that_differ_in_letter_case_are_two_columns() {
    for [upper, lower] in [["Lx/Y;->A", "Lx/Y;->a"], ["API::Lx.Y.A", "API::Lx.Y.a"], ["A", "a"]] {
        let rows = || (0..40).map(|row| (row / 2 % 2, row % 2, ["good", "bad"][row % 2]));
        let csv = rows().map(|(noise, telling, class)| format!("{noise},{telling},{class}\n"));
        let fields = rows().map(|(noise, telling, class)| {
            format!("{}\n", serde_json::json!({upper: noise, lower: telling, "class": class}))
        });
        let lists = rows().map(|(noise, telling, class)| {
            let features = [[upper].repeat(noise), [lower].repeat(telling)].concat();
            format!("{}\n", serde_json::json!({"features": features, "class": class}))
        });
        let csv = format!("{upper},{lower},class\n{}", String::from_iter(csv));
        for table in [csv, fields.collect(), lists.collect()] {
            let both = report(&table, BY_NAME);
            assert_eq!(both["folds"][0]["features"], 2, "{table}");
            let one = report(&table, &format!("{BY_NAME} --ignore {upper}"));
            let other = report(&table, &format!("{BY_NAME} --ignore {lower}"));
            assert!(measure(&one, "accuracy") == 1.0 && measure(&other, "accuracy") < 0.7);
        }
    }
}

#[test]
fn a_class_or_category_is_the_same_in_any_unicode_form_or_with_a_full_stop() {
    let clean = table().replace("red", "ros\u{e9}");
    let typed = clean
        .replacen("ros\u{e9}", "rose\u{301}", 3)
        .replacen("blue", "\u{ff42}lue.", 3)
        .replacen("bad", "Bad.", 3);
    assert_eq!(report(typed, BY_NAME)["metrics"], report(clean, BY_NAME)["metrics"]);
}
