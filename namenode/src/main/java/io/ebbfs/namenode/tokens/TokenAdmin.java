package io.ebbfs.namenode.tokens;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.base.Ascii;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.Principal;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.CreateTokenRequest;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.RevokeRequest;
import io.ebbfs.proto.rows.RevocationRow;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.regex.Pattern;

/** Creates and revokes tokens. The methods block. */
public final class TokenAdmin {
  private static final Set<Role> OF_PEOPLE = Set.of(Role.USER, Role.VIEWER, Role.ADMIN);
  private static final Pattern ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  /** A row outlasts its tokens by more than two namenodes' clocks differ. */
  private static final Duration MARGIN = Duration.ofDays(1);

  private final Keyring keys;
  private final NamespaceWriter writer;

  public TokenAdmin(Keyring keys, NamespaceWriter writer) {
    this.keys = keys;
    this.writer = writer;
  }

  public String create(CreateTokenRequest request, String who) throws EbbException {
    if (!OF_PEOPLE.contains(request.getRole())) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "The role must be user, viewer or admin; a daemon gets its token from 'ebb cert issue'.");
    }
    Principal asked =
        Principal.of(
            request.getUser(),
            request.getGroupsList(),
            request.getRole(),
            Claims.checkedLifetime(Duration.ofMillis(request.getLifetimeMillis())));
    return keys.sign(await(writer.submit(tx -> issue(tx, asked, who))));
  }

  /** Returns what to sign. */
  public static Principal issue(Transaction tx, Principal asked, String who) {
    dropLapsed(tx);
    EventLog.append(
        tx,
        who,
        Event.Kind.TOKEN_CREATED,
        asked.user(),
        "Created the token %s for %s, with the role %s, until %s."
            .formatted(
                asked.tokenId(), asked.user(), Principal.nameOf(asked.role()), asked.expires()));
    // It comes after every revocation so far, whatever the clock of an earlier active said.
    long issued = Math.max(asked.issued().getEpochSecond(), revokedBefore(tx, asked.user()));
    return new Principal(
        asked.user(),
        asked.groups(),
        asked.role(),
        asked.tokenId(),
        Instant.ofEpochSecond(issued),
        asked.expires());
  }

  /** Returns a sentence that says what was done. */
  public String revoke(RevokeRequest request, String who) throws EbbException {
    return switch (request.getSubjectCase()) {
      case TOKEN -> revokeToken(request.getToken(), who);
      case TOKEN_ID -> revokeId(Ascii.toLowerCase(request.getTokenId()), who);
      case USER -> revokeUser(request.getUser(), who);
      case SUBJECT_NOT_SET ->
          throw new EbbException(INVALID_ARGUMENT, "Name a token, its id or a user to revoke.");
    };
  }

  private String revokeToken(String token, String who) throws EbbException {
    Principal bearer;
    try {
      bearer = keys.current().verify(token);
    } catch (EbbException e) {
      throw new EbbException(
              INVALID_ARGUMENT,
              "Nothing was revoked, as this cluster does not accept that token anyway: it is"
                  + " altered, another cluster's, or of a retired key.")
          .causedBy(e);
    }
    String key = Revocations.keyOfToken(bearer.tokenId());
    String what = "Revoked the token %s of %s.".formatted(bearer.tokenId(), bearer.user());
    Instant expiry = Claims.of(token).idExpires();
    return await(writer.submit(tx -> put(tx, key, neededFor(expiry), who, bearer.user(), what)));
  }

  private String revokeId(String id, String who) throws EbbException {
    if (!isId(id)) {
      throw new EbbException(
          INVALID_ARGUMENT, "That is not a token's id; 'ebb events' lists those that were issued.");
    }
    String key = Revocations.keyOfToken(id);
    String what = "Revoked the token %s.".formatted(id);
    return await(writer.submit(tx -> put(tx, key, neededFor(latestExpiry(tx)), who, "", what)));
  }

  public static boolean isId(String text) {
    return ID.matcher(Ascii.toLowerCase(text)).matches();
  }

  private String revokeUser(String user, String who) throws EbbException {
    Principal.checkName(user);
    String what = "Revoked every token that has been issued to %s.".formatted(user);
    await(
        writer.submit(
            tx -> {
              long cutOff = Math.max(tx.nowMillis() / 1000, revokedBefore(tx, user)) + 1;
              RevocationRow.Builder row = neededFor(latestExpiry(tx)).setIssuedBefore(cutOff);
              return put(tx, Revocations.keyOfUser(user), row, who, user, what);
            }));
    // Tokens tell the time in seconds. Once this one is over, those signed offline work too.
    Uninterruptibles.sleepUninterruptibly(
        Duration.ofMillis(1000 - System.currentTimeMillis() % 1000));
    return what;
  }

  private static long revokedBefore(View rows, String user) {
    RevocationRow row = rows.get(Schema.REVOCATIONS, Revocations.keyOfUser(user));
    return row == null ? 0 : row.getIssuedBefore();
  }

  private static Instant latestExpiry(Transaction tx) {
    return Instant.ofEpochMilli(tx.nowMillis()).plus(Claims.LONGEST_LIFETIME);
  }

  private static RevocationRow.Builder neededFor(Instant expiry) {
    return RevocationRow.newBuilder().setNeededUntil(expiry.plus(MARGIN).getEpochSecond());
  }

  private static String put(
      Transaction tx, String key, RevocationRow.Builder row, String who, String user, String what) {
    dropLapsed(tx);
    tx.put(Schema.REVOCATIONS, key, row.build());
    EventLog.append(tx, who, Event.Kind.TOKEN_REVOKED, user, what);
    return what;
  }

  private static void dropLapsed(Transaction tx) {
    tx.page(Schema.REVOCATIONS, null, null, Integer.MAX_VALUE).stream()
        .filter(row -> row.getValue().getNeededUntil() < tx.nowMillis() / 1000)
        .forEach(row -> tx.delete(Schema.REVOCATIONS, row.getKey()));
  }
}
