/**
 * What the API answers, put together from the facts that the store gives.
 */
@NullMarked
package dev.quartet.dashboard.view;

import org.jspecify.annotations.NullMarked;
