//! A PST's middle layer: the lists and tables of properties inside a node (MS-PST 2.3).

use bytes::Bytes;

use super::database::{Database, Node};
use super::{OBJECT_BYTES, Result, damaged, number, type_of};
use crate::container::outlook::item::{Properties, Tag, value_type};

const PROPERTY_BYTES: usize = 8;
/// A property id and the heap id of the level below.
const BRANCH_BYTES: usize = 6;
const COLUMNS_AT: usize = 22;
const COLUMN_BYTES: usize = 8;

/// A node's data, which is a heap of small values, and its subnodes, which hold the large ones.
pub(super) struct Heap {
    blocks: Vec<Bytes>,
    index_bits: u32,
    pub(super) subnodes: Vec<Node>,
}

impl Heap {
    pub(super) fn read(database: &mut Database, node: Node) -> Result<Self> {
        Ok(Self {
            index_bits: database.heap_index_bits(),
            blocks: database.data(node)?,
            subnodes: database.subnodes(node)?,
        })
    }

    pub(super) fn subnode(&self, id: u64) -> Result<Node> {
        let found = self.subnodes.binary_search_by_key(&id, |node| u64::from(node.id));
        found.map(|index| self.subnodes[index]).map_err(|_| damaged("a subnode is missing"))
    }

    fn root(&self) -> Result<Bytes> {
        self.allocation(number(self.blocks.first().ok_or(damaged("a node is empty"))?, 4, 4)?)
    }

    fn allocation(&self, id: u64) -> Result<Bytes> {
        let (block, index) =
            ((id >> self.index_bits) as usize, (id as usize % (1 << self.index_bits)) >> 5);
        if index == 0 {
            return Ok(Bytes::new());
        }
        let block = self.blocks.get(block).ok_or(damaged("a heap block is missing"))?;
        let end_at = number(block, 0, 2)? as usize + 4 + 2 * index;
        let range = number(block, end_at - 2, 2)? as usize..number(block, end_at, 2)? as usize;
        Ok(block.slice_ref(block.get(range).ok_or(damaged("a value lies outside its block"))?))
    }

    /// The pieces of a value, which lies either in the heap or in a subnode.
    fn pieces(&self, database: &mut Database, id: u64) -> Result<Vec<Bytes>> {
        if type_of(id as u32) == 0 {
            let value = self.allocation(id)?;
            database.charge(value.len() + size_of::<Bytes>())?;
            Ok(vec![value])
        } else {
            database.data(self.subnode(id)?)
        }
    }

    fn value(&self, database: &mut Database, id: u64) -> Result<Bytes> {
        Ok(match self.pieces(database, id)?.as_slice() {
            [whole] => whole.clone(),
            pieces => pieces.concat().into(),
        })
    }

    /// Reads the heap as one object's properties.
    pub(super) fn properties(&self, database: &mut Database) -> Result<Properties> {
        let header = self.root()?;
        let mut level = vec![self.allocation(number(&header, 4, 4)?)?];
        for _ in 0..number(&header, 3, 1)? {
            let branches = level.iter().flat_map(|branch| branch.chunks_exact(BRANCH_BYTES));
            level = branches
                .map(|branch| self.value(database, number(branch, 2, 4)?))
                .collect::<Result<_>>()?;
        }
        let mut properties = Properties::default();
        for leaf in &level {
            for record in leaf.chunks_exact(PROPERTY_BYTES) {
                let Some(tag) = Tag::from_id(number(record, 0, 2)?) else { continue };
                let kind = number(record, 2, 2)?;
                let value = match kind {
                    value_type::INTEGER => leaf.slice_ref(&record[4..]),
                    _ => self.value(database, number(record, 4, 4)?)?,
                };
                properties.set(tag, kind, value);
            }
        }
        Ok(properties)
    }

    /// Reads the heap as a table, with one object's properties in each row.
    pub(super) fn rows(&self, database: &mut Database) -> Result<Vec<Properties>> {
        let header = self.root()?;
        let (presence_at, row_bytes) = (number(&header, 6, 2)?, number(&header, 8, 2)?.max(1));
        let columns = header.get(COLUMNS_AT..).unwrap_or_default();
        let mut rows = Vec::new();
        // A row never straddles two blocks.
        for block in self.pieces(database, number(&header, 14, 4)?)? {
            for row in block.chunks_exact(row_bytes as usize) {
                database.charge(header.len() + OBJECT_BYTES)?;
                let mut properties = Properties::default();
                for column in columns.chunks_exact(COLUMN_BYTES) {
                    let Some((tag, kind)) = Tag::with_type(number(column, 0, 4)?) else { continue };
                    let (at, bit) = (number(column, 4, 2)? as usize, number(column, 7, 1)?);
                    if number(row, (presence_at + bit / 8) as usize, 1)? & (0x80 >> (bit % 8)) == 0
                    {
                        continue;
                    }
                    let cell = number(row, at, 4)?;
                    let value = match kind {
                        value_type::INTEGER => block.slice_ref(&row[at..at + 4]),
                        value_type::TIME => continue,
                        _ => self.value(database, cell)?,
                    };
                    properties.set(tag, kind, value);
                }
                rows.push(properties);
            }
        }
        Ok(rows)
    }
}
