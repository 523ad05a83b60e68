/**
 * A scheduler that an application's tests drive by hand.
 */
@NullMarked
package dev.quartet.test;

import org.jspecify.annotations.NullMarked;
