package io.ebbfs.testcluster.chaos;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Each file that has been acknowledged, with how many of its bytes. Thread-safe. */
final class Promises {
  private final Map<EbbPath, Long> lengths = new ConcurrentHashMap<>();

  void acknowledged(EbbPath file, long length) {
    lengths.put(file, length);
  }

  /** Before the file is renamed or deleted. No name is used again. */
  long release(EbbPath file) {
    return requireNonNull(lengths.remove(file));
  }

  Map<EbbPath, Long> all() {
    return ImmutableSortedMap.copyOf(lengths, Comparator.comparing(EbbPath::toString));
  }

  /** Reads a file, and holds it to what was promised before the read began. */
  void check(EbbClient client, EbbPath file, long promised, Findings findings) throws IOException {
    try (InputStream in = client.open(file)) {
      byte[] found = in.readAllBytes();
      Content.of(file)
          .firstWrong(0, found)
          .ifPresent(
              offset ->
                  findings.broke(
                      Findings.Check.READS_ARE_RIGHT, "%s has a wrong byte at %d", file, offset));
      if (found.length < promised) {
        findings.broke(
            Findings.Check.ACKNOWLEDGED_IS_KEPT,
            "%s has %d bytes of the %d that were acknowledged",
            file,
            found.length,
            promised);
      }
      findings.count("reads");
    } catch (EbbException e) {
      if (!lengths.containsKey(file)) {
        return;
      }
      if (e.code() != NOT_FOUND) {
        throw e;
      }
      findings.broke(Findings.Check.ACKNOWLEDGED_IS_KEPT, "%s", e.getMessage());
    }
  }
}
