package io.tieredstore.repository.internal;

import io.tieredstore.support.TieredConfigurationException;
import java.lang.reflect.Method;

/** Refuses query methods at start-up. */
final class QueryMethods {

    private QueryMethods() {}

    static String label(Method method) {
        return method.getDeclaringClass().getSimpleName() + "." + method.getName();
    }

    static TieredConfigurationException refuse(Method method, String problem, String remedy) {
        return new TieredConfigurationException(label(method) + " " + problem, remedy);
    }
}
