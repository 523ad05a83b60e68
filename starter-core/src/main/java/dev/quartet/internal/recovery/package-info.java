/**
 * Takes over from dead nodes, and repairs what they have left.
 */
@NullMarked
package dev.quartet.internal.recovery;

import org.jspecify.annotations.NullMarked;
