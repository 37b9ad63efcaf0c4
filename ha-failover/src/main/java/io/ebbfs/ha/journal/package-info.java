/** The journal node, which stores one copy of the shared log. */
@NullMarked
package io.ebbfs.ha.journal;

import org.jspecify.annotations.NullMarked;
