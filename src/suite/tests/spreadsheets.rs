//! Tests of merged cells, formulas, units, totals rows and misspelled headings in spreadsheets.

use rust_xlsxwriter::Format;

use crate::suite::spreadsheet::Table;
use crate::test_support::parse_spec;
use crate::test_support::workbook::{ALARM, PERCENT, build_workbook};

const PRICE: &str = "input price: real unit \"USD\" input count: int output cost = price * count";

/// Parses the table in `bytes`, and formats each test as its ID followed by the inputs and expectations of each step.
fn read_tests(spec_text: &str, bytes: impl Into<Vec<u8>>) -> Result<Vec<String>, String> {
    let suite = Table::from_bytes("t", bytes.into()).and_then(|table| table.read_suite(&parse_spec(spec_text)));
    let format_test = |test: borgen::Test| {
        let cells = test.steps.iter().flat_map(|step| step.inputs.iter().chain(&step.expect));
        format!("{}: {}", test.id, cells.map(ToString::to_string).collect::<Vec<_>>().join(" ").trim_end())
    };
    Ok(suite.map_err(|error| error.to_string())?.tests.into_iter().map(format_test).collect())
}

#[track_caller]
fn assert_rejected(spec_text: &str, bytes: impl Into<Vec<u8>>, expected: &str) {
    let message = read_tests(spec_text, bytes).unwrap_err();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn merged_cells_repeat_their_value() {
    let format = Format::new();
    let spec_text = "input a, b: bool effect e = a and b";
    let workbook =
        build_workbook(&["", ",a,b", "", ",1,1", ",1,0", ",,", "B,,,0", "C,,,,first", ",,,,second"], |sheet| {
            sheet.merge_range(0, 0, 1, 0, "id", &format)?.merge_range(0, 1, 0, 2, "Inputs", &format)?;
            sheet.merge_range(0, 3, 1, 3, "expected e", &format)?.merge_range(2, 0, 2, 3, "Normal cases", &format)?;
            sheet.merge_range(3, 0, 4, 0, "A", &format)?.merge_range(3, 3, 4, 3, "yes", &format)?;
            sheet.merge_range(6, 1, 6, 2, "no", &format)?.merge_range(7, 1, 8, 2, "yes", &format)
        });
    let expected = ["A: true true true", "row 5: true false true", "B: false false false", "C: true true"];
    assert_eq!(read_tests(spec_text, workbook).unwrap(), expected);

    let latch = "input set: bool state on: bool = false next on = on or set effect lit = on";
    let workbook = build_workbook(&["id,set,,lit", ",0", ",1"], |sheet| {
        sheet.merge_range(0, 1, 0, 2, "set", &format)?.merge_range(1, 0, 2, 0, "A", &format)?;
        sheet.merge_range(1, 3, 2, 3, "no", &format)
    });
    assert_eq!(read_tests(latch, workbook).unwrap(), ["A: false false true false"]);
}

#[test]
fn a_formula_requires_a_cached_result() {
    let build = |rows: &[&str]| build_workbook(rows, |sheet| Ok(sheet));
    let computed = build(&["level,alarm", "=50*2>100,=A2>100>0", "=A2+1>101,=A3>100>1"]);
    assert_eq!(read_tests(ALARM, computed).unwrap(), ["row 2: 100 false", "row 3: 101 true"]);
    assert_rejected(ALARM, build(&["level,alarm", "500,=A2>100>0"]), "row 2, column B (alarm): the result of this");
    assert_rejected(ALARM, build(&["level,=C1>0", "500,no"]), "row 1: column B (=C1): the result of this");
    assert_eq!(read_tests(ALARM, build(&["level,remark", "500,=A2>0"])).unwrap(), ["row 2: 500"]);
}

#[test]
fn a_percentage_is_scaled_by_the_unit_or_the_range() {
    let build = |heading: &str, value: f64, format: &str| {
        build_workbook(&[heading], |sheet| sheet.write_with_format(1, 0, value, &Format::new().set_num_format(format)))
    };
    for (declaration, heading, expected) in [
        ("real unit \"%\"", "x", Ok("12.345")),
        ("real unit \"percent\"", "x (%)", Ok("12.345")),
        ("real in [0..100]", "x (%)", Ok("12.345")),
        ("real in [0..1]", "x", Ok("0.12345")),
        ("real unit \"ratio\"", "x", Ok("0.12345")),
        ("real in [0..100]", "x", Err("`12.345%` is ambiguous: the value may be in percent or a ratio")),
        ("real unit \"kg\"", "x", Err("`12.345%` is in %, but the spec's unit is kg")),
    ] {
        let spec_text = format!("input x: {declaration} effect e = x > 0");
        for bytes in [build(heading, 0.12345, "0.000%"), format!("{heading}\n12.345%").into()] {
            match expected {
                Ok(value) => assert_eq!(read_tests(&spec_text, bytes).unwrap(), [format!("row 2: {value}")]),
                Err(message) => assert_rejected(&spec_text, bytes, message),
            }
        }
    }
    for (value, format) in [(0.07, "0%"), (0.07, "[Red]0.0 %;-0.0%"), (7.0, "0\"%\""), (7.0, "0\\%"), (7.0, "0_%")] {
        assert_eq!(read_tests(PERCENT, build("level", value, format)).unwrap(), ["row 2: 7"], "{format}");
    }
}

#[test]
fn an_amount_is_accepted_only_if_its_unit_matches() {
    let build_csv = |price: &str| format!("price,count\n\"{price}\",1");
    for (price, expected) in [
        ("$9.95", "9.95"),
        ("$ 1,234.50", "1234.5"),
        ("-$9.95", "-9.95"),
        ("$-9.95", "-9.95"),
        ("($9.95)", "-9.95"),
        ("9,95\u{a0}$", "9.95"),
        ("US$9.95", "9.95"),
        ("USD 9.95", "9.95"),
        ("9.95 USD", "9.95"),
    ] {
        assert_eq!(read_tests(PRICE, build_csv(price)).unwrap(), [format!("row 2: {expected} 1")]);
    }
    for (price, message) in [
        ("€9.95", "`€9.95` is in €, but the spec's unit is USD"),
        ("CA$9.95", "is in CA$"),
        ("9.95 EUR", "is in EUR"),
        ("$1,234", "the comma in `1,234` may be a decimal or a thousands separator"),
        ("$5k", "`$5k` is not a number"),
        ("-$-5", "is not a number"),
    ] {
        assert_rejected(PRICE, build_csv(price), message);
    }
    assert_rejected(PRICE, "price,count\n1,5k", "`5k` is not a number");
    assert_rejected(PRICE, "price (€),count\n1,5", "is in €, but the spec's unit is USD");
    assert_rejected(&PRICE.replace("USD", "cents"), build_csv("$9.95"), "the spec's unit is cents");
    let euros = read_tests(&PRICE.replace("USD", "EUR/kg"), "price;count\n1.234 €;1\n9,95 €;1").unwrap();
    assert_eq!(euros, ["row 2: 1234 1", "row 3: 9.95 1"]);

    let build = |format: &str| {
        let format = Format::new().set_num_format(format);
        build_workbook(&["price,count", ",1"], |sheet| sheet.write_with_format(1, 0, 9.95, &format))
    };
    for format in ["\"$\"#,##0.00", "[$$-409]0.00", "[$-407]0.00", "0.00_€"] {
        assert_eq!(read_tests(PRICE, build(format)).unwrap(), ["row 2: 9.95 1"], "{format}");
    }
    assert_rejected(PRICE, build("#,##0.00 [$€-407]"), "is in €, but the spec's unit is USD");
}

#[test]
fn totals_rows_are_skipped() {
    let rows = "id,price,count,cost\nA,1.5,2,3\nB,2,3,6\nC,4,1,4\n";
    let expected = read_tests(PRICE, rows).unwrap();
    for totals in
        ["Total,7.5,6,13", "TOTAL:,,,$13.00", "EU total,,6,13", "Total,,,99", ",7.5,6,13", ",,,13", "Mean,2.5,2,4.33"]
    {
        assert_eq!(read_tests(PRICE, format!("{rows}{totals}")).unwrap(), expected, "{totals}");
    }
    let grouped = rows.replace("\nC", "\nSubtotal,3.5,5,9\nC") + "Subtotal,4,1,4\nGrand total,7.5,6,13";
    assert_eq!(read_tests(PRICE, grouped).unwrap(), expected);
    assert_eq!(read_tests(PRICE, "price,count\n1,2\nTotal,5").unwrap(), ["row 2: 1 2"]);
    assert_eq!(read_tests(ALARM, "level,alarm\n0,no\n1,no\n100,no\n101,").unwrap().len(), 3);
    for totals in ["=SUM(A2:A3)>3,=COUNTIF(B2:B3;TRUE)>1", "=AVERAGE($A$2:$A$3)>2,all", "=SUM(A2:A3)>0"] {
        let workbook = build_workbook(&["level,alarm", "1,no", "2,no", totals], |sheet| Ok(sheet));
        assert_eq!(read_tests(ALARM, workbook).unwrap().len(), 2, "{totals}");
    }
}

#[test]
fn a_test_is_never_skipped_as_totals() {
    for (spec_text, table, test_count) in [
        (ALARM, "level\n1\n2\n3", 3),
        (ALARM, "level\n0\n1\n100\n101\n1000", 5),
        (ALARM, "level,alarm\n0,no\n1,no\n100,no\n101,yes", 4),
        (ALARM, "id,level\n1,0\n2,1\n3,100\n4,101", 4),
        (ALARM, "id,level\nlow,1\naverage,50\ntotal above limit,200", 3),
        ("input op: {sum, max} input x: int effect e = op == sum and x > 1", "op,x\nmax,2\nsum,2", 2),
    ] {
        assert_eq!(read_tests(spec_text, table).unwrap().len(), test_count, "{table}");
    }
    for formula in ["=MAX(A2:A3)>2,no", "=MAX(A2:A3)+1>3", "=SUM(C2:C3)>3"] {
        let workbook = build_workbook(&["level,alarm", "1,no", "2,no", formula], |sheet| Ok(sheet));
        assert_eq!(read_tests(ALARM, workbook).unwrap().len(), 3, "{formula}");
    }
    assert_rejected(ALARM, "level\n0\n1\n100\n101", "row 5: this last row equals the sums of the rows above it");
    assert_rejected(ALARM, "id,level\nA,1\nB,2\ntotal loss,3", "row 4: this looks like a totals row");
    assert_rejected(ALARM, "id,level\nA,1\nTotal,5", "row 3: this looks like a totals row");
}

#[test]
fn a_misspelled_heading_of_a_result_is_an_error() {
    for heading in ["alarms", "alram", "expcted alarm", "exp alarm", "Expected", "Expected result", "alarms expected"] {
        let message = format!("column B ({heading}) matches no name in the spec; rename it to `expected alarm`");
        assert_rejected(ALARM, format!("level,{heading}\n1,\n2,yes"), &message);
    }
    assert_rejected(ALARM, "level,alarm,expected alarms\n1,no,yes", "column C (expected alarms)");
    for table in [
        "level,Expected result\n1,The siren stays off",
        "level,actual alarm,passed\n1,no,yes",
        "level,alarm,expected alarm,expected duration\n1,no,no,1",
    ] {
        assert_eq!(read_tests(ALARM, table).unwrap().len(), 1, "{table}");
    }
}

#[test]
fn a_space_before_a_quoted_field_is_skipped() {
    let csv = "level, purpose\n1, \"say a, \"\"b\"\" twice\"\n";
    let suite = Table::from_bytes("t", csv.into()).unwrap().read_suite(&parse_spec(ALARM)).unwrap();
    assert_eq!(suite.tests[0].purpose, ["say a, \"b\" twice"]);
}
