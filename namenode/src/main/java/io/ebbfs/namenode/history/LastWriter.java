package io.ebbfs.namenode.history;

import com.google.common.collect.Maps;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.VersionMetadataOrBuilder;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Keeps metadata so that sites which have seen the same changes agree, in whatever order they came.
 */
public final class LastWriter {
  private static final List<FieldDescriptor> FIELDS =
      VersionMetadata.getDescriptor().getFields().stream()
          .filter(field -> field.getNumber() != VersionMetadata.CHANGED_FIELD_NUMBER)
          .filter(field -> field.getNumber() != VersionMetadata.EXTENSIONS_FIELD_NUMBER)
          .toList();

  private static final int RETENTION = VersionMetadata.RETAIN_UNTIL_MILLIS_FIELD_NUMBER;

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
   * is stamped only when it is shortened. An extension is noted apart, so that it outweighs an
   * earlier shortening, and yet cannot undo a longer one elsewhere.
   */
  public static VersionMetadata stamped(
      VersionMetadata old, VersionMetadata changed, String stamp) {
    VersionMetadata.Builder stamped = changed.toBuilder();
    for (FieldDescriptor field : FIELDS) {
      boolean differs =
          field.getNumber() == RETENTION
              ? changed.getRetainUntilMillis() < old.getRetainUntilMillis()
              : !old.getField(field).equals(changed.getField(field));
      if (differs) {
        stamped.putChanged(field.getNumber(), stamp);
      }
    }
    if (changed.getRetainUntilMillis() > old.getRetainUntilMillis()) {
      stamped.putExtensions(stamp, changed.getRetainUntilMillis());
    }
    return extended(stamped);
  }

  public static VersionMetadata merged(VersionMetadata ours, VersionMetadata theirs) {
    VersionMetadata.Builder merged = ours.toBuilder();
    for (FieldDescriptor field : FIELDS) {
      String stamp = stampOn(theirs, field.getNumber());
      if (stamp.compareTo(stampOn(ours, field.getNumber())) > 0) {
        merged.setField(field, theirs.getField(field)).putChanged(field.getNumber(), stamp);
      }
    }
    if (stampOn(ours, RETENTION).equals(stampOn(theirs, RETENTION))) {
      merged.setRetainUntilMillis(
          Math.max(ours.getRetainUntilMillis(), theirs.getRetainUntilMillis()));
    }
    return extended(merged.putAllExtensions(theirs.getExtensionsMap()));
  }

  /** Applies the extensions since the last shortening, and keeps those that could still matter. */
  private static VersionMetadata extended(VersionMetadata.Builder metadata) {
    NavigableMap<String, Long> since =
        new TreeMap<>(metadata.getExtensionsMap()).tailMap(stampOn(metadata, RETENTION), false);
    metadata.clearExtensions();
    long longest = 0;
    for (Map.Entry<String, Long> extension : since.descendingMap().entrySet()) {
      if (extension.getValue() > longest) {
        longest = extension.getValue();
        metadata.putExtensions(extension.getKey(), longest);
      }
    }
    return metadata
        .setRetainUntilMillis(Math.max(metadata.getRetainUntilMillis(), longest))
        .build();
  }

  /** Without the stamps of other sites than that of {@code id}, whose changes then win nowhere. */
  public static VersionMetadata withStampsOfSite(VersionMetadata metadata, String id) {
    return metadata.toBuilder()
        .clearChanged()
        .putAllChanged(
            Maps.filterValues(
                metadata.getChangedMap(), stamp -> VersionIds.areOfOneSite(stamp, id)))
        .build();
  }

  /** Before any other stamp if the field has never changed. */
  public static String stampOn(VersionMetadataOrBuilder metadata, int field) {
    return metadata.getChangedOrDefault(field, VersionIds.DIRECTORY);
  }
}
