package io.ebbfs.namenode.editlog;

import org.jspecify.annotations.Nullable;

/** What is under a key, both decoded and as it is stored. Both are null if nothing is. */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared, and nobody changes the bytes.
record Row(@Nullable Object value, byte @Nullable [] stored) {
  static final Row ABSENT = new Row(null, null);

  int size() {
    return stored == null ? 0 : stored.length;
  }
}
