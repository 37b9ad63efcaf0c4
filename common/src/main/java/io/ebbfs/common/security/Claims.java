package io.ebbfs.common.security;

import static io.ebbfs.proto.Access.Role.MIRROR_WORKER;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.Access.Role;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/**
 * What a token says of itself. Only an {@link Authenticator} can tell whether that is true.
 *
 * @param keyId names the key that signed it
 * @param idExpires when the last token with its id expires: for a console's, the one it was cut
 *     from
 */
public record Claims(Principal principal, String keyId, Instant idExpires) {
  /** Of any token, so that the record of a revocation need not be kept for ever. */
  public static final Duration LONGEST_LIFETIME = Duration.ofDays(3650);

  static final String ROLE = "role";
  static final String GROUPS = "groups";
  static final String ID_EXPIRES = "id_exp";

  public static Claims of(String token) throws EbbException {
    try {
      SignedJWT parsed = SignedJWT.parse(token);
      JWTClaimsSet claims = parsed.getJWTClaimsSet();
      return new Claims(
          new Principal(
              requireNonNull(claims.getSubject()),
              claims.getStringListClaim(GROUPS),
              Role.valueOf(claims.getStringClaim(ROLE).toUpperCase(Locale.ROOT)),
              requireNonNull(claims.getJWTID()),
              claims.getIssueTime().toInstant(),
              claims.getExpirationTime().toInstant()),
          requireNonNull(parsed.getHeader().getKeyID()),
          requireNonNullElse(claims.getDateClaim(ID_EXPIRES), claims.getExpirationTime())
              .toInstant());
    } catch (ParseException | RuntimeException e) {
      throw notAToken();
    }
  }

  /** It keeps no cause, as a parser's words may quote the token. */
  static EbbException notAToken() {
    return new EbbException(
        UNAUTHENTICATED, "That is not a token of Ebb's; use what 'ebb token create' prints.");
  }

  public static void checkUnexpired(Principal principal) throws EbbException {
    if (!Instant.now().isBefore(principal.expires())) {
      throw new EbbException(
          UNAUTHENTICATED,
          "The token of %s expired at %s; %s.",
          principal.user(),
          principal.expires(),
          wayToRenew(principal));
    }
  }

  /** The next step for one whose token has ended. */
  public static String wayToRenew(Principal principal) {
    return switch (principal.role()) {
      case MIRROR -> "run 'ebb mirror add' again at the source";
      case DATANODE, MIRROR_WORKER -> "give its host a new bundle with 'ebb cert issue'";
      case ADMIN ->
          "ask an admin for a new one, or run 'ebb token create --offline' on a namenode's host";
      default -> "ask an admin for a new one";
    };
  }

  public static Duration checkedLifetime(Duration lifetime) throws EbbException {
    if (lifetime.toSeconds() < 1 || lifetime.compareTo(LONGEST_LIFETIME) > 0) {
      throw new EbbException(
          INVALID_ARGUMENT, "Give a lifetime from 1s to %dd.", LONGEST_LIFETIME.toDays());
    }
    return lifetime;
  }
}
