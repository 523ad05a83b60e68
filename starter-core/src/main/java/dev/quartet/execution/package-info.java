/**
 * Running jobs on this node, whichever store they come from.
 */
@NullMarked
package dev.quartet.execution;

import org.jspecify.annotations.NullMarked;
