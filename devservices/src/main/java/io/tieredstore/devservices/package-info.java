/** Real local servers for development and tests, started by Spring Boot or through {@link LocalServers}. */
@NullMarked
package io.tieredstore.devservices;

import org.jspecify.annotations.NullMarked;
