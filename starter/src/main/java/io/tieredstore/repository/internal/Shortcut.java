package io.tieredstore.repository.internal;

import io.tieredstore.entity.Store;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.DecoratingProxy;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.util.ReflectionUtils;

/**
 * Stands in front of Spring Data's proxy and makes the quickest calls itself, because the interceptor chain costs several
 * times as much as a local hit, and a good part of a combined call to Redis.
 *
 * <p>It leaves a method to the chain if the application has redeclared, annotated or replaced it, or made the interface
 * transactional. It is not {@link Advised}, so aspects wrap it rather than join the chain behind it.
 */
final class Shortcut implements InvocationHandler {

    /** Makes a call whose arguments are not null. */
    @FunctionalInterface
    interface Direct {
        @Nullable
        Object call(Object[] arguments) throws Throwable;
    }

    private static final Set<String> INHERITED =
            Set.of("findById", "findAllById", "existsById", "add", "mightContain", "append");

    private final Object chain;
    private final InvocationHandler chainHandler;
    private final Map<Method, Direct> direct;
    private final @Nullable Store<?> store;
    private final BiConsumer<Method, RuntimeException> failures;

    // The proxy class passes the same object on every call, so after the first an identity check finds it.
    private @Nullable Method findById;

    private Shortcut(
            Object chain,
            Map<Method, Direct> direct,
            @Nullable Store<?> store,
            BiConsumer<Method, RuntimeException> failures) {
        this.chain = chain;
        this.chainHandler = Proxy.getInvocationHandler(chain);
        this.direct = direct;
        this.store = store;
        this.failures = failures;
    }

    /** {@code failures} hears of those of its own calls. */
    static <R> R inFrontOf(
            R chain,
            Class<R> repositoryInterface,
            RepositoryInformation information,
            Backing backing,
            BiConsumer<Method, RuntimeException> failures) {
        Object target = backing.target();
        var direct = new HashMap<Method, Direct>();
        var customised = new HashSet<String>();
        for (Method method : repositoryInterface.getMethods()) {
            if (information.isCustomMethod(method) || (method.isDefault() && !method.isBridge())) {
                customised.add(method.getName());
            } else if (INHERITED.contains(method.getName())
                    && method.getDeclaringClass().isInstance(target)) {
                direct.put(method, arguments -> AopUtils.invokeJoinpointUsingReflection(target, method, arguments));
            } else if (method.getAnnotations().length == 0 && backing.direct(method) != null) {
                direct.put(method, backing.direct(method));
            } else {
                customised.add(method.getName());
            }
        }
        direct.keySet().removeIf(method -> customised.contains(method.getName()));
        if (direct.isEmpty() || !Proxy.isProxyClass(chain.getClass()) || isTransactional(repositoryInterface)) {
            return chain;
        }
        return standIn(chain, repositoryInterface, new Shortcut(chain, direct, backing.store(), failures));
    }

    /** A proxy with the interfaces of another, but for those that would let aspects get behind it. */
    static <R> R standIn(R proxy, Class<R> repositoryInterface, InvocationHandler handler) {
        Class<?>[] interfaces = Arrays.stream(proxy.getClass().getInterfaces())
                .filter(type -> type != Advised.class && type != DecoratingProxy.class)
                .toArray(Class<?>[]::new);
        return repositoryInterface.cast(Proxy.newProxyInstance(proxy.getClass().getClassLoader(), interfaces, handler));
    }

    private static boolean isTransactional(Class<?> repositoryInterface) {
        return MergedAnnotations.from(repositoryInterface, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream()
                .anyMatch(annotation -> annotation.getType().getSimpleName().equals("Transactional"));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method == findById && store != null && arguments[0] != null) {
            try {
                return store.find(arguments[0]);
            } catch (RuntimeException e) {
                throw reported(method, e);
            }
        }
        return invokeOther(proxy, method, arguments);
    }

    private RuntimeException reported(Method method, RuntimeException failure) {
        failures.accept(method, failure);
        return failure;
    }

    // Apart, so that the method above is small enough to be inlined into its callers.
    private @Nullable Object invokeOther(Object proxy, Method method, Object[] arguments) throws Throwable {
        Direct call = direct.get(method);
        if (call != null && !Arrays.asList(arguments).contains(null)) {
            if (method.getName().equals("findById")) {
                findById = method;
            }
            try {
                return call.call(arguments);
            } catch (RuntimeException e) {
                throw reported(method, e);
            }
        }
        if (ReflectionUtils.isEqualsMethod(method)) {
            return proxy == arguments[0];
        }
        return chainHandler.invoke(chain, method, arguments);
    }
}
