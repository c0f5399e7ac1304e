//! Parquet: the table of the CSV export, in binary columns.

use std::io::{self, Write};
use std::iter::repeat_n;
use std::sync::Arc;

use parquet::basic::{Repetition, Type as Physical};
use parquet::data_type::{DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;

use super::column_names;
use crate::{Draws, Error, Result};

/// Writes the columns `chain` and `draw` as integers, and one of doubles for each scalar.
pub fn write_parquet(draws: &Draws, out: impl Write + Send) -> Result<()> {
    let mut file = start(draws, out).map_err(failed)?;
    // With one row group, each column goes out whole as soon as it has been read.
    let mut group = file.next_row_group().map_err(failed)?;
    let chains = draws.metadata().chains[..draws.chains()].iter();
    let by_chain: Vec<_> = chains.flat_map(|&chain| repeat_n(i64::from(chain), draws.per_chain())).collect();
    let numbers: Vec<_> = (0..draws.per_chain()).map(|draw| draws.draw_number(draw) as i64).collect();
    for column in [by_chain, numbers.repeat(draws.chains())] {
        write_column::<Int64Type>(&mut group, &column).map_err(failed)?;
    }
    draws.for_each_column(0..draws.layout().width(), 0..draws.chains(), |_, _, values| {
        write_column::<DoubleType>(&mut group, values).map_err(failed)
    })?;
    group.close().map_err(failed)?;
    file.close().map(drop).map_err(failed)
}

fn start<W: Write + Send>(draws: &Draws, out: W) -> Result<SerializedFileWriter<W>, ParquetError> {
    let field = |(column, name): (usize, String)| {
        let physical = if column < 2 { Physical::INT64 } else { Physical::DOUBLE };
        Type::primitive_type_builder(&name, physical)
            .with_repetition(Repetition::REQUIRED)
            .build()
            .map(Arc::new)
    };
    let fields = column_names(draws.layout()).enumerate().map(field).collect::<Result<_, _>>()?;
    let schema = Type::group_type_builder("draws").with_fields(fields).build()?;
    let plain = WriterProperties::builder().set_dictionary_enabled(false);
    SerializedFileWriter::new(
        out,
        Arc::new(schema),
        Arc::new(plain.set_statistics_enabled(EnabledStatistics::None).build()),
    )
}

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, impl Write + Send>,
    values: &[T::T],
) -> Result<(), ParquetError> {
    let mut column = group.next_column()?.expect("the schema has a field for every column");
    column.typed::<T>().write_batch(values, None, None)?;
    column.close()
}

fn failed(error: ParquetError) -> Error {
    Error::Output(io::Error::other(error))
}
