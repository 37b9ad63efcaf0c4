package io.ebbfs.testcluster.chaos;

import static com.google.common.base.Preconditions.checkArgument;

import io.ebbfs.common.EbbPath;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The bytes that a file should have, which follow from the number in its name. */
record Content(long number) {
  private static final Pattern NAME = Pattern.compile("f(\\d+)-\\d+");

  static Content of(EbbPath file) {
    Matcher name = NAME.matcher(file.name());
    checkArgument(name.matches(), "no writer names a file %s", file);
    return new Content(Long.parseLong(name.group(1)));
  }

  String name(int renames) {
    return "f" + number + "-" + renames;
  }

  byte[] bytes(long offset, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      long mixed = (offset + i + (number << 32)) * 0x9e3779b97f4a7c15L;
      bytes[i] = (byte) (((mixed ^ (mixed >>> 29)) * 0xbf58476d1ce4e5b9L) >>> 56);
    }
    return bytes;
  }

  /** The offset in the file of the first byte that is wrong, if one is. */
  OptionalLong firstWrong(long offset, byte[] found) {
    int index = Arrays.mismatch(bytes(offset, found.length), found);
    return index < 0 ? OptionalLong.empty() : OptionalLong.of(offset + index);
  }
}
