package io.ebbfs.namenode.rpc;

import io.ebbfs.common.security.Principal;

/** The token that a call was admitted on, whose it is, and where it came from. */
record Pass(String token, Principal principal, String origin) {
  boolean mayGiveWayTo(Pass later, String earlierTokenId) {
    return principal.tokenId().equals(earlierTokenId)
        && principal.role() == later.principal.role()
        && origin.equals(later.origin);
  }

  @Override
  public String toString() {
    return principal.user() + "@" + origin;
  }
}
