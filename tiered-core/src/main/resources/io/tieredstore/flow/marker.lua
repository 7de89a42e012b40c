-- Reads a marker, after setting it if a value is given.
if ARGV[1] then redis.call('SET', KEYS[1], ARGV[1]) end
return {redis.call('GET', KEYS[1]) or ''}
