package io.ebbfs.common.text;

import java.util.regex.Pattern;

/** Keeps a token that was pasted in the wrong place out of errors, logs and events. */
public final class Redacted {
  /** What a ticket for the console begins with, so that it is hidden too. */
  public static final String TICKET_PREFIX = "ebbticket_";

  /** In base64, a token begins with {"kid" or {"alg". Some messages quote it in lower case. */
  private static final Pattern TOKEN =
      Pattern.compile("(?i)(?:eyJraWQi|eyJhbGci|" + TICKET_PREFIX + ")[\\w.-]*+");

  private Redacted() {}

  public static String of(String text) {
    return TOKEN.matcher(text).replaceAll("<a token>");
  }
}
