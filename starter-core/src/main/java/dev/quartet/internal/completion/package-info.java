/**
 * Stores the results of attempts.
 */
@NullMarked
package dev.quartet.internal.completion;

import org.jspecify.annotations.NullMarked;
