package io.ebbfs.namenode.tokens;

import static io.ebbfs.proto.ErrorCode.LIMIT_EXCEEDED;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ticker;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Redacted;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The console's sign-in tickets, each of which stands for a token once. Thread-safe. */
public final class Tickets {
  public static final Duration LIFETIME = Duration.ofMinutes(5);

  static final int MOST = 1000;
  static final int MOST_FOR_A_USER = 10;
  private static final int RANDOM_BYTES = 24;

  private record Held(String user, String token, long issuedNanos) {}

  private final SecureRandom random = new SecureRandom();
  private final Ticker ticker;

  /** Oldest first. By hash, so that the time of a look-up tells nothing of a ticket. */
  private final Map<HashCode, Held> held = new LinkedHashMap<>();

  public Tickets(Ticker ticker) {
    this.ticker = ticker;
  }

  /** A user with too many loses the oldest, and so cannot push out another's. */
  public synchronized String issue(String user, String token) throws EbbException {
    dropExpired();
    List<HashCode> own =
        held.entrySet().stream()
            .filter(each -> each.getValue().user().equals(user))
            .map(Map.Entry::getKey)
            .toList();
    if (own.size() >= MOST_FOR_A_USER) {
      held.remove(own.get(0));
    } else if (held.size() >= MOST) {
      throw new EbbException(
          LIMIT_EXCEEDED,
          "%d sign-in links are unused, which is the limit; try again in %d minutes.",
          MOST,
          LIFETIME.toMinutes());
    }
    byte[] secret = new byte[RANDOM_BYTES];
    random.nextBytes(secret);
    String ticket = Redacted.TICKET_PREFIX + BaseEncoding.base16().lowerCase().encode(secret);
    held.put(hashOf(ticket), new Held(user, token, ticker.read()));
    return ticket;
  }

  /** Uses a ticket up, and returns the token that it was issued for. */
  public synchronized String redeem(String ticket) throws EbbException {
    dropExpired();
    Held found = held.remove(hashOf(ticket));
    if (found == null) {
      throw new EbbException(
          UNAUTHENTICATED,
          "This sign-in link has been used or has expired; run 'ebb console' for a new one.");
    }
    return found.token();
  }

  private void dropExpired() {
    long now = ticker.read();
    held.values().removeIf(each -> now - each.issuedNanos() >= LIFETIME.toNanos());
  }

  private static HashCode hashOf(String ticket) {
    return Hashing.sha256().hashString(ticket, UTF_8);
  }
}
