package io.ebbfs.client;

import com.google.common.base.CharMatcher;
import io.ebbfs.common.EbbException;

/** Lets one error's sentence be part of another's. */
final class Clauses {
  private Clauses() {}

  static String of(EbbException error) {
    return of(error.getMessage());
  }

  static String of(String sentence) {
    return CharMatcher.is('.').trimTrailingFrom(sentence);
  }
}
