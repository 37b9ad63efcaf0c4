package io.ebbfs.namenode.history;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.ebbfs.proto.VersionMetadata;
import java.util.HexFormat;
import java.util.List;

/**
 * Keeps metadata so that sites which have seen the same changes agree, in whatever order they came.
 */
public final class LastWriter {
  private static final List<FieldDescriptor> FIELDS =
      VersionMetadata.getDescriptor().getFields().stream()
          .filter(field -> field.getNumber() != VersionMetadata.CHANGED_FIELD_NUMBER)
          .toList();

  private LastWriter() {}

  /**
   * The stamp for the attributes of a directory whose maker knew of no other of that name. It loses
   * to any change, and of two such the one that lets fewer in wins, so that no mkdir opens a
   * directory.
   */
  public static String ofFirstMaking(int mode, String id) {
    int closed = ~(((mode & 07) << 3) | ((mode >> 3) & 07)) & 077;
    return "0".repeat(2 * Long.BYTES) + HexFormat.of().toHexDigits((byte) closed) + id;
  }

  /**
   * The new metadata, with this stamp on each field in which it differs from the old. A retention
   * is stamped only when it is shortened, so that extending it here cannot undo a longer one
   * elsewhere.
   */
  public static VersionMetadata stamped(
      VersionMetadata old, VersionMetadata changed, String stamp) {
    VersionMetadata.Builder stamped = changed.toBuilder();
    for (FieldDescriptor field : FIELDS) {
      boolean differs =
          field.getNumber() == VersionMetadata.RETAIN_UNTIL_MILLIS_FIELD_NUMBER
              ? changed.getRetainUntilMillis() < old.getRetainUntilMillis()
              : !old.getField(field).equals(changed.getField(field));
      if (differs) {
        stamped.putChanged(field.getNumber(), stamp);
      }
    }
    return stamped.build();
  }

  public static VersionMetadata merged(VersionMetadata ours, VersionMetadata theirs) {
    VersionMetadata.Builder merged = ours.toBuilder();
    for (FieldDescriptor field : FIELDS) {
      String stamp = stampOn(theirs, field.getNumber());
      if (stamp.compareTo(stampOn(ours, field.getNumber())) > 0) {
        merged.setField(field, theirs.getField(field)).putChanged(field.getNumber(), stamp);
      }
    }
    int retention = VersionMetadata.RETAIN_UNTIL_MILLIS_FIELD_NUMBER;
    if (stampOn(ours, retention).equals(stampOn(theirs, retention))) {
      merged.setRetainUntilMillis(
          Math.max(ours.getRetainUntilMillis(), theirs.getRetainUntilMillis()));
    }
    return merged.build();
  }

  /** Before any other stamp if the field has never changed. */
  public static String stampOn(VersionMetadata metadata, int field) {
    return metadata.getChangedOrDefault(field, VersionIds.DIRECTORY);
  }
}
