/** The edit log that a pair of namenodes share, as a chain of BookKeeper ledgers. */
@NullMarked
package io.ebbfs.ha.log;

import org.jspecify.annotations.NullMarked;
