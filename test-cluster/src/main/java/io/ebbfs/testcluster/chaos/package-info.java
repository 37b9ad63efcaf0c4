/** A campaign of faults against real processes, and the checks of what clients were told. */
@NullMarked
package io.ebbfs.testcluster.chaos;

import org.jspecify.annotations.NullMarked;
