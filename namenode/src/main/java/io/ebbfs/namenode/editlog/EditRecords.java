package io.ebbfs.namenode.editlog;

import static com.google.common.base.Verify.verify;
import static com.google.common.base.Verify.verifyNotNull;
import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import io.ebbfs.proto.rows.EditRecord;
import io.ebbfs.proto.rows.EditRecord.Change;

/** Edits as the shared log holds them: row changes, and never the requests that led to them. */
final class EditRecords {
  private EditRecords() {}

  static byte[] encode(Edit edit) {
    EditRecord.Builder record = EditRecord.newBuilder().setTxid(edit.txid());
    edit.changes().forEach(change -> record.addChanges(encode(change)));
    return record.build().toByteArray();
  }

  private static <K, V> Change.Builder encode(Edit.RowChange<K, V> change) {
    Table<K, V> table = change.table();
    Change.Builder stored = Change.newBuilder().setKey(unsafeWrap(table.encodeKey(change.key())));
    V value = change.value();
    return value == null
        ? stored
        : stored.setValue(unsafeWrap(table.values().encoder().apply(value)));
  }

  /** Makes the changes of an entry in a transaction that has none yet. */
  static void replay(byte[] entry, Transaction tx) {
    EditRecord record = Codec.of(EditRecord.parser()).decoder().apply(entry);
    verify(record.getTxid() >= tx.txid(), "the log repeats edit %s", record.getTxid());
    tx.raiseTxidTo(record.getTxid());
    for (Change change : record.getChangesList()) {
      int tag = change.getKey().byteAt(0);
      replay(change, verifyNotNull(Schema.BY_TAG.get(tag), "a newer Ebb wrote table %s", tag), tx);
    }
  }

  private static <K, V> void replay(Change change, Table<K, V> table, Transaction tx) {
    K key = table.decodeKey(change.getKey().toByteArray());
    if (change.hasValue()) {
      tx.put(table, key, table.values().decoder().apply(change.getValue().toByteArray()));
    } else {
      tx.delete(table, key);
    }
  }
}
