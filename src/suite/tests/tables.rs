//! Tests of parsing tables in different dialects, locales and layouts.

use rust_xlsxwriter::{Format, Workbook};

use crate::lang::spec::{MemberId, Type};
use crate::suite::export::{Kind, Options, export_suite};
use crate::suite::file::{Cell, Suite};
use crate::suite::spreadsheet::{Column, Table, TableError};
use crate::test_support::parse_spec;
use crate::test_support::samples::{SPECIAL_STRINGS, parse_number_cell};
use crate::test_support::sealed_suite::build_sealed_suite;

const SPEC: &str = "input level: int unit \"lb\" input rate: real input ok: bool input mode: {slow, \"New York\"}
effect stop = ok and level > rate or mode == slow";
const CANONICAL_CSV: &str = "id,level,rate,ok,mode,stop\nA,19999,1234.5,true,slow,true\nB,-7,1.125,false,New York,\n";
const LATCH: &str = "input set: bool state on: bool = false next on = on or set effect lit = on";

fn try_read_table(spec_text: &str, bytes: impl Into<Vec<u8>>) -> Result<Suite, TableError> {
    Table::from_bytes("t.csv", bytes.into())?.read_suite(&parse_spec(spec_text))
}

#[test]
fn a_canonical_table_parses_to_its_values() {
    let tests = try_read_table(SPEC, CANONICAL_CSV).unwrap().tests;
    assert_eq!((tests.len(), &*tests[1].id), (2, "B"));
    assert_eq!(
        tests[1].steps[0].inputs,
        [parse_number_cell("-7"), parse_number_cell("1.125"), Cell::Bool(false), Cell::Text("New York".into())]
    );
    assert_eq!([&tests[0].steps[0].expect[..], &tests[1].steps[0].expect[..]], [[Cell::Bool(true)], [Cell::Missing]]);
}

#[test]
fn table_dialects_parse_to_the_same_tests_as_the_canonical_table() {
    let expected = try_read_table(SPEC, CANONICAL_CSV).unwrap().tests;
    let texts = [
        CANONICAL_CSV.replace('\n', "\r\n"),
        CANONICAL_CSV.replace('\n', "\r"),
        CANONICAL_CSV.replace(',', ";"),
        CANONICAL_CSV.replace(',', ", ").replace("New York", "\"New York\""),
        CANONICAL_CSV.replace(',', ";").replace('.', ","),
        CANONICAL_CSV.replace(',', "\t").replace('.', ","),
        CANONICAL_CSV.replace('\n', ",\n") + ",,,,\n  \n",
        format!("\u{feff}Tests of level, 2024\n\n{}", CANONICAL_CSV.replace("\nB", "\n\n,,\n# second\nB")),
        CANONICAL_CSV.replace("stop\n", "stop\n,[lb],-,,,\n"),
        CANONICAL_CSV.replace("stop\n", "stop\n,,$,,,\n"),
        CANONICAL_CSV.replace("stop\n", "stop\n,lb,m/s,,,\n"),
        format!("```csv\n{CANONICAL_CSV}```\n"),
        CANONICAL_CSV.replace("19999,1234.5", "\"19,999\",\"1,234.5\""),
        "Test ID;Level (lb);rate;OK;mode;stop\nA;19.999;1.234,5;WAHR;slow;1\nB;\u{2212}7;1,125;FALSCH;New York;".into(),
        "Expected Stop,by,MODE ,Ok,Rate,level,ID\nyes,me,SLOW,T,1.2345e3,19 999,A\n,you,new york,0,1.125,-7.0,B".into(),
    ];
    for text in texts {
        assert_eq!(
            try_read_table(SPEC, &*text).unwrap_or_else(|error| panic!("{error} in {text}")).tests,
            expected,
            "{text}"
        );
    }
    let utf16: Vec<u8> = format!("\u{feff}{CANONICAL_CSV}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(try_read_table(SPEC, utf16).unwrap().tests, expected);
}

#[test]
fn each_invalid_or_ambiguous_value_is_reported_with_its_row_and_column() {
    let header = "id;level;rate;ok;mode\r\n\r\n";
    for (text, expected) in [
        (format!("{header}A;1;1,234;1;slow"), "row 3, column C (rate): the comma in `1,234` may be a decimal or"),
        (format!("{header}A;1;1.234;1;slow"), "write 1.2340 or 1234"),
        (format!("{header}A;1;1.5;1;slow\r\nB;1;1,5;1;slow\r\nC;1;1,500;1;slow"), "row 5, column C (rate)"),
        (CANONICAL_CSV.replace("1234.5", "1234,5"), "row 2: this row has 7 fields, but the header has 6"),
        (CANONICAL_CSV.replace("1.125", "n/a"), "row 3, column C (rate): `n/a` is not a number"),
        (CANONICAL_CSV.replace("1.125", ""), "row 3, column C (rate): rate has no value"),
        (CANONICAL_CSV.replace("false", "2"), "row 3, column D (ok): `2` is not a Boolean"),
        (CANONICAL_CSV.replace("slow", "fast"), "row 2, column E (mode): `fast` is not one of slow, New York"),
        (CANONICAL_CSV.replace("\nB", "\nA"), "row 3, column A (id): duplicate test ID A, first used in row 2"),
        (
            CANONICAL_CSV.replace("slow,true", "slow,true,\"oops").replace("stop", "stop,by").replace("k,\n", "k,,\n"),
            "unclosed double quote",
        ),
        (
            CANONICAL_CSV.replace("level", "levle"),
            "row 1: the header has no column for level; is `levle` meant for level?",
        ),
        (CANONICAL_CSV.replace("level", "level (kg)"), "column B (level (kg)) is in kg, but the spec's unit is lb"),
        (
            CANONICAL_CSV.replace("stop\n", "stop\n,kg,,,,\n"),
            "row 2: column B (level) is in kg, but the spec's unit is lb",
        ),
        (CANONICAL_CSV.replace("stop\n", "stop\n,NaN,,,,\n"), "row 2, column B (level): `NaN` is not a number"),
        (
            CANONICAL_CSV.replace("slow,true", "slow,true,\"oops").replace("stop", "stop,by"),
            "row 2: an unclosed double quote starts here",
        ),
        (CANONICAL_CSV.replace("id", "Level"), "columns B (level) and A (Level) both match level"),
        (String::new(), "found no header"),
    ] {
        let message = try_read_table(SPEC, &*text).expect_err(&text).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_ignored_column_is_listed_in_the_remarks() {
    let suite = try_read_table(SPEC, CANONICAL_CSV.replace("stop", "halt")).unwrap();
    assert_eq!(suite.remarks, ["These columns of t.csv were not read: halt."]);
}

#[test]
fn input_names_may_equal_metadata_headings_or_differ_only_in_case() {
    let suite = try_read_table("input id, a, A: bool effect e = id and a and A", "A,Test,a,ID\n1,X,0,1").unwrap();
    assert_eq!(suite.tests[0].id, "X");
    assert_eq!(suite.tests[0].steps[0].inputs, [true, false, true].map(Cell::Bool));
}

#[test]
fn an_expected_heading_never_matches_a_column_of_actual_values() {
    let table = Table::from_bytes("t.csv", "id,expected stop\nA,1".into()).unwrap();
    let columns = [Column::new_id(), Column::new("stop", Type::Bool).with_actual_headings()];
    assert_eq!(table.visit_rows(&columns, |_| Ok::<(), TableError>(())).unwrap().has_column, [true, false]);
}

#[test]
fn rows_are_grouped_into_sequences_by_id_or_by_step() {
    let count_steps = |text: &str| {
        let suite = try_read_table(LATCH, text).map_err(|error| error.to_string())?;
        Ok::<Vec<usize>, String>(suite.tests.iter().map(|test| test.steps.len()).collect())
    };
    for text in
        ["id,set\nA,1\nA,0\nB,1", "id,set\nA,1\n,0\nB,1", "step,set\n0,1\n1,0\n0,1", "id,step,set\nA,1,1\n,2,0\nB,1,1"]
    {
        assert_eq!(count_steps(text), Ok(vec![2, 1]), "{text}");
    }
    assert!(count_steps("set\n1").unwrap_err().contains("needs a column `id` or `step`"));
    assert!(count_steps("id,step,set\nA,1,1\nA,3,1").unwrap_err().contains("row 3, column B (step): expected step 2"));
    assert!(count_steps("id,set\nA,1\nB,1\nA,1").unwrap_err().contains("duplicate test ID A, first used in row 2"));
}

#[test]
fn a_workbook_is_read_from_the_sheet_that_has_the_columns() {
    let read_workbook = |rate_format: &Format, sheet_count: usize| {
        let mut workbook = Workbook::new();
        workbook.add_worksheet().write(0, 0, "level").unwrap();
        for _ in 0..sheet_count {
            let sheet = workbook.add_worksheet();
            sheet.write(0, 0, "Title").unwrap().write_row(2, 1, ["id", "level", "rate", "ok", "mode", "stop"]).unwrap();
            sheet.write_row(3, 1, ["A", "19999", "1234,5", "yes", "slow", "1"]).unwrap();
            sheet.write(5, 1, "B").unwrap().write(5, 2, -7).unwrap().write(5, 4, false).unwrap();
            sheet.write_with_format(5, 3, 1.125 + f64::EPSILON, rate_format).unwrap().write(5, 5, "New York").unwrap();
        }
        try_read_table(SPEC, workbook.save_to_buffer().unwrap()).map_err(|error| error.to_string())
    };
    assert_eq!(read_workbook(&Format::new(), 1).unwrap().tests, try_read_table(SPEC, CANONICAL_CSV).unwrap().tests);
    let date = read_workbook(&Format::new().set_num_format("dd/mm"), 1).unwrap_err();
    assert!(date.contains("sheet Sheet2, row 6, column D (rate): `a date or time"), "{date}");
    assert!(read_workbook(&Format::new(), 2).unwrap_err().contains("sheets Sheet2 and Sheet3 both have the columns"));
}

#[test]
fn a_workbook_over_the_uncompressed_size_limit_is_rejected() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet();
    let mut bytes = workbook.save_to_buffer().unwrap();
    // In a ZIP central directory entry, the uncompressed size is at offset 24 from the signature.
    let entry = bytes.windows(4).position(|signature| signature == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
    assert!(try_read_table(SPEC, bytes).unwrap_err().to_string().contains("more than 2 GiB"));
}

#[test]
fn an_invalid_value_in_the_first_row_is_not_parsed_as_a_unit() {
    let error = try_read_table("input x: int effect e = x > 1", "x,e\nhigh,\n2,true").unwrap_err();
    assert!(error.to_string().contains("`high` is not a number"), "{error}");
}

#[test]
fn tests_round_trip_through_csv_and_xlsx() {
    for (sequences, kind) in [(false, Kind::Csv), (true, Kind::Csv), (false, Kind::Xlsx), (true, Kind::Xlsx)] {
        let state = if sequences { "state s: bool = false next s = id" } else { "" };
        let mut spec = parse_spec(&format!(
            "input no: {{a}} input id: bool input step: real input purpose: int {state}
            output test_id = step effect requirements = id"
        ));
        spec.members = SPECIAL_STRINGS.map(str::to_owned).into();
        spec.variables[0].ty.ty =
            Type::Enum(Some(std::sync::Arc::new((0..SPECIAL_STRINGS.len()).map(MemberId::new).collect())));
        let suite = Suite { tests: build_sealed_suite(sequences).tests, ..Suite::for_spec(&spec) };
        let bytes = export_suite(&suite, Some(&spec), kind, &Options::default()).unwrap();
        assert_eq!(bytes, export_suite(&suite, Some(&spec), kind, &Options::default()).unwrap());
        let parsed = Table::from_bytes("t", bytes).unwrap().read_suite(&spec).unwrap();
        assert_eq!((parsed.tests.len(), parsed.remarks.len()), (suite.tests.len(), 0));
        for (parsed, test) in parsed.tests.iter().zip(&suite.tests) {
            assert_eq!((&parsed.id, &parsed.steps, &parsed.requirements), (&test.id, &test.steps, &test.requirements));
        }
    }
}
