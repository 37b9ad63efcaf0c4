package io.ebbfs.ha.log;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.ebbfs.common.EditLog.Identity;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The ledgers that make up the log, oldest first. Only the sealed have a known length, so a
 * position is known for each of them and for the first open one. Two are open during a roll.
 *
 * @param first the position of the oldest entry that has not been trimmed
 * @param appender the first ledger of whoever took over last, which names that appender
 */
record LedgerList(
    Identity identity, long first, long appender, List<Sealed> sealed, List<Long> open) {
  private static final String HEADER = "ebb-log 1";
  private static final long NO_APPENDER = -1;

  /** A ledger that BookKeeper has closed. */
  record Sealed(long id, long entries, long bytes) {}

  LedgerList {
    sealed = List.copyOf(sealed);
    open = List.copyOf(open);
  }

  static LedgerList empty(Identity identity) {
    return new LedgerList(identity, 0, NO_APPENDER, List.of(), List.of());
  }

  /** The position after the sealed ledgers. */
  long sealedEnd() {
    return first + sealed.stream().mapToLong(Sealed::entries).sum();
  }

  long sealedBytes() {
    return sealed.stream().mapToLong(Sealed::bytes).sum();
  }

  List<Long> ids() {
    return Stream.concat(sealed.stream().map(Sealed::id), open.stream()).toList();
  }

  LedgerList takenOverWith(long ledger) {
    checkState(open.isEmpty(), "a takeover must seal %s", open);
    return new LedgerList(identity, first, ledger, sealed, List.of(ledger));
  }

  LedgerList rolledTo(long ledger) {
    List<Long> more = Stream.concat(open.stream(), Stream.of(ledger)).toList();
    return new LedgerList(identity, first, appender, sealed, more);
  }

  /** Seals the oldest open ledger, or drops it if it is empty. */
  LedgerList sealing(Sealed ledger) {
    checkState(open.get(0) == ledger.id(), "%s is not the oldest of %s", ledger, open);
    List<Sealed> more = new ArrayList<>(sealed);
    if (ledger.entries() > 0) {
      more.add(ledger);
    }
    return new LedgerList(identity, first, appender, more, open.subList(1, open.size()));
  }

  LedgerList withoutOldest(int count) {
    long entries = sealed.stream().limit(count).mapToLong(Sealed::entries).sum();
    return new LedgerList(
        identity, first + entries, appender, sealed.subList(count, sealed.size()), open);
  }

  /** Puts a copy in the place of a sealed ledger. */
  LedgerList replacing(Sealed original, long copy) {
    List<Sealed> changed = new ArrayList<>(sealed);
    changed.set(sealed.indexOf(original), new Sealed(copy, original.entries(), original.bytes()));
    return new LedgerList(identity, first, appender, changed, open);
  }

  byte[] toBytes() {
    List<String> lines = new ArrayList<>();
    lines.add(HEADER);
    lines.add("cluster " + identity.clusterId());
    lines.add("log " + identity.logId());
    lines.add("first " + first);
    lines.add("appender " + appender);
    sealed.forEach(
        one -> lines.add("sealed " + one.id() + " " + one.entries() + " " + one.bytes()));
    open.forEach(id -> lines.add("open " + id));
    lines.forEach(line -> checkArgument(!line.contains("\n"), "an id has a line break"));
    return String.join("\n", lines).getBytes(UTF_8);
  }

  /** Throws an IllegalArgumentException unless the bytes are a list of this version. */
  static LedgerList parse(byte[] bytes) {
    List<String> lines = Splitter.on('\n').splitToList(new String(bytes, UTF_8));
    checkArgument(lines.size() >= 5 && lines.get(0).equals(HEADER), "it is not '%s'", HEADER);
    List<Sealed> sealed = new ArrayList<>();
    List<Long> open = new ArrayList<>();
    for (String line : Iterables.skip(lines, 5)) {
      if (open.isEmpty() && line.startsWith("sealed ")) {
        List<Long> numbers =
            Splitter.on(' ').splitToStream(value(line, "sealed")).map(Long::valueOf).toList();
        checkArgument(numbers.size() == 3, "a sealed ledger needs three numbers");
        sealed.add(new Sealed(numbers.get(0), numbers.get(1), numbers.get(2)));
      } else {
        open.add(Long.valueOf(value(line, "open")));
      }
    }
    return new LedgerList(
        new Identity(value(lines.get(1), "cluster"), value(lines.get(2), "log")),
        Long.parseLong(value(lines.get(3), "first")),
        Long.parseLong(value(lines.get(4), "appender")),
        sealed,
        open);
  }

  private static String value(String line, String key) {
    checkArgument(line.startsWith(key + " "), "a line '%s' is missing", key);
    return line.substring(key.length() + 1);
  }
}
