package io.ebbfs.client;

import com.google.common.base.CharMatcher;
import io.ebbfs.common.EbbException;

/** Lets one error's sentence be part of another's. */
final class Clauses {
  private Clauses() {}

  static String of(EbbException error) {
    return CharMatcher.is('.').trimTrailingFrom(error.getMessage());
  }
}
