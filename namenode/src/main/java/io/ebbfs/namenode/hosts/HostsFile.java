package io.ebbfs.namenode.hosts;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Printable;
import io.ebbfs.common.text.TextFile;
import java.nio.file.Path;

/** A hosts file's text, with the limits and the wording that both formats share. */
record HostsFile(String name, String text) {
  static final long MAX_BYTES = 16 << 20;
  static final int MAX_ENTRIES = 200_000;

  static HostsFile read(Path file) throws EbbException {
    return new HostsFile(Printable.of(file.toString()), TextFile.read(file, MAX_BYTES));
  }

  void checkEntryCount(int entries) throws EbbException {
    if (entries > MAX_ENTRIES) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s has more than the limit of %,d entries; remove those of machines that are gone.",
          name,
          MAX_ENTRIES);
    }
  }

  /** Makes a user's text fit to stand in a message. */
  static String quote(String text) {
    return "'" + Printable.of(Ascii.truncate(text, 100, "...")) + "'";
  }
}
