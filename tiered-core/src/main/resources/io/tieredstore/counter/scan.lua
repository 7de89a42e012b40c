-- Reads a partition's size and every step-th bucket, in format 1 (docs/counters.md).
--
-- KEYS   the partition
-- ARGV   the first bucket and the step, or nothing for the size alone
-- Reply  the number of records, the number of buckets, then the buckets

local size, records, buckets = redis.call('HGET', KEYS[1], 'size'), 0, 1
if size then records, buckets = struct.unpack('>I4I4', size) end
local reply = {records, buckets}
if ARGV[1] then
  for number = tonumber(ARGV[1]), buckets - 1, tonumber(ARGV[2]) do
    reply[#reply + 1] = redis.call('HGET', KEYS[1], number) or ''
  end
end
return reply
