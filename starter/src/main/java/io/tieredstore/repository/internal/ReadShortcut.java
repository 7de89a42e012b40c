package io.tieredstore.repository.internal;

import io.tieredstore.entity.EntityStore;
import io.tieredstore.repository.TieredRepository;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.core.DecoratingProxy;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.util.ReflectionUtils;

/**
 * Stands in front of Spring Data's proxy and answers {@code findById} and {@code findAllById} itself, because the
 * interceptor chain costs several times as much as a local hit.
 *
 * <p>It leaves a method to the chain if the application has redeclared or replaced it, or made the interface
 * transactional. It is not {@link Advised}, so aspects wrap it rather than join the chain behind it.
 */
final class ReadShortcut implements InvocationHandler {

    private static final String FIND_ONE = "findById";
    private static final String FIND_MANY = "findAllById";

    private final Object chain;
    private final InvocationHandler chainHandler;
    private final EntityStore<?> store;
    private final Set<String> answered;

    // The proxy class passes the same object on every call, so after the first an identity check finds it.
    private @Nullable Method findById;

    private ReadShortcut(Object chain, EntityStore<?> store, Set<String> answered) {
        this.chain = chain;
        this.chainHandler = Proxy.getInvocationHandler(chain);
        this.store = store;
        this.answered = answered;
    }

    static <T> T inFrontOf(
            T chain, Class<T> repositoryInterface, RepositoryInformation information, EntityStore<?> store) {
        var answered = new HashSet<>(Set.of(FIND_ONE, FIND_MANY));
        for (Method method : repositoryInterface.getMethods()) {
            if (!isInherited(method) || information.isCustomMethod(method)) {
                answered.remove(method.getName());
            }
        }
        if (answered.isEmpty() || !Proxy.isProxyClass(chain.getClass()) || isTransactional(repositoryInterface)) {
            return chain;
        }
        Class<?>[] interfaces = Arrays.stream(chain.getClass().getInterfaces())
                .filter(type -> type != Advised.class && type != DecoratingProxy.class)
                .toArray(Class<?>[]::new);
        return repositoryInterface.cast(Proxy.newProxyInstance(
                chain.getClass().getClassLoader(), interfaces, new ReadShortcut(chain, store, answered)));
    }

    private static boolean isInherited(Method method) {
        return method.getDeclaringClass().isAssignableFrom(TieredRepository.class);
    }

    private static boolean isTransactional(Class<?> repositoryInterface) {
        return MergedAnnotations.from(repositoryInterface, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream()
                .anyMatch(annotation -> annotation.getType().getSimpleName().equals("Transactional"));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method == findById && arguments[0] != null) {
            return store.find(arguments[0]);
        }
        return invokeOther(proxy, method, arguments);
    }

    // Apart, so that the method above is small enough to be inlined into its callers.
    private @Nullable Object invokeOther(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (answered.contains(method.getName())) {
            if (method.getName().equals(FIND_ONE)) {
                findById = method;
            } else if (arguments[0] instanceof Iterable<?> ids) {
                return store.findAll(SimpleTieredRepository.listOf(ids, "ids"));
            }
        }
        if (ReflectionUtils.isEqualsMethod(method)) {
            return proxy == arguments[0];
        }
        return chainHandler.invoke(chain, method, arguments);
    }
}
