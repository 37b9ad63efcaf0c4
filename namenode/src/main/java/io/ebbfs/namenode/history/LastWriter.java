package io.ebbfs.namenode.history;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.ebbfs.proto.VersionMetadata;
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

  /** The new metadata, with this stamp on each field in which it differs from the old. */
  public static VersionMetadata stamped(
      VersionMetadata old, VersionMetadata changed, String stamp) {
    VersionMetadata.Builder stamped = changed.toBuilder();
    for (FieldDescriptor field : FIELDS) {
      if (!old.getField(field).equals(changed.getField(field))) {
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
    return merged.build();
  }

  /** Before any other stamp if the field has never changed. */
  public static String stampOn(VersionMetadata metadata, int field) {
    return metadata.getChangedOrDefault(field, VersionIds.DIRECTORY);
  }
}
