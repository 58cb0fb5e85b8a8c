//! Rust's `parquet` crate as a streaming program.

use std::{env, error::Error, fs::File};

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{BooleanArray, RecordBatch};
use parquet::arrow::arrow_reader::{ArrowPredicateFn, ParquetRecordBatchReaderBuilder, RowFilter};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::{Compression, Encoding, Type, ZstdLevel};
use parquet::file::properties::WriterProperties;

type Reader = ParquetRecordBatchReaderBuilder<File>;
type Outcome<T> = Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: rust_peer scan FILE [COLUMN...] | between FILE COLUMN LOW HIGH | write|alp FILE OUT";

fn open(path: &str) -> Outcome<Reader> {
    Ok(Reader::try_new(File::open(path)?)?.with_batch_size(8192))
}

fn count_rows(reader: Reader) -> Outcome<()> {
    let mut rows = 0;
    for batch in reader.build()? {
        rows += batch?.num_rows();
    }
    println!("{rows}");
    Ok(())
}

fn only(reader: Reader, columns: &[&str]) -> Reader {
    let mask = ProjectionMask::columns(reader.parquet_schema(), columns.iter().copied());
    reader.with_projection(mask)
}

/// Keeps the rows where an integer column is in a closed range.
fn between(reader: Reader, column: &str, low: i64, high: i64) -> Reader {
    let mask = ProjectionMask::columns(reader.parquet_schema(), [column]);
    let inside = move |value: i64| low <= value && value <= high;
    let predicate = ArrowPredicateFn::new(mask, move |batch: RecordBatch| {
        let values = batch.column(0);
        Ok(match values.as_primitive_opt::<Int32Type>() {
            Some(narrow) => BooleanArray::from_unary(narrow, |value| inside(value.into())),
            None => BooleanArray::from_unary(values.as_primitive::<Int64Type>(), inside),
        })
    });
    reader.with_row_filter(RowFilter::new(vec![Box::new(predicate)]))
}

fn write(reader: Reader, out: &str, properties: WriterProperties) -> Outcome<()> {
    let mut writer = ArrowWriter::try_new(File::create(out)?, reader.schema().clone(), Some(properties))?;
    for batch in reader.build()? {
        writer.write(&batch?)?;
    }
    writer.close()?;
    Ok(())
}

fn with_zstd() -> WriterProperties {
    WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default())).build()
}

/// Stores every float and double as ALP, uncompressed.
fn write_alp(reader: Reader, out: &str) -> Outcome<()> {
    let mut properties = WriterProperties::builder().set_dictionary_enabled(false);
    for column in reader.parquet_schema().columns() {
        if matches!(column.physical_type(), Type::FLOAT | Type::DOUBLE) {
            properties = properties.set_column_encoding(column.path().clone(), Encoding::ALP);
        }
    }
    write(reader, out, properties.build())
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["scan", path] => count_rows(open(path)?),
        ["scan", path, ref columns @ ..] => count_rows(only(open(path)?, columns)),
        ["between", path, column, low, high] => count_rows(between(open(path)?, column, low.parse()?, high.parse()?)),
        ["write", path, out] => write(open(path)?, out, with_zstd()),
        ["alp", path, out] => write_alp(open(path)?, out),
        _ => Err(USAGE.into()),
    }
}
