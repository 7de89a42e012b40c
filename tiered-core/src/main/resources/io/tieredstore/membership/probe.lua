-- Adds or tests values, in format 1 (docs/formats.md).
--
-- KEYS   for each shard that has probes, its key for each generation
-- ARGV   'add' or 'test', the stages, the number of generations, their length in ms (0: endless), the length of a probe,
--        and for each of those shards the number of its probes followed by them
-- Reply  one text, with a 1 for each probe whose value is there afterwards and a 0 for each other

local HEADER, STAGE, STAGE_BYTES, BLOCK_BYTES, COPY_LIMIT = '>dBI4', '>I4I4I4B', 13, 64, 2 ^ 20
-- To read one block costs as much as so many more in the same command.
local BLOCKS_PER_READ = 12

local call, read, byte = redis.call, struct.unpack, string.byte
local plan, generations, period, width, probes = ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5]), ARGV[6]
local replies = {}

local now = 0
if period > 0 then
  local time = call('TIME')
  now = math.floor((time[1] * 1000 + math.floor(time[2] / 1000)) / period)
end

-- The key's generation, its stages, and the values in the last. A key that is too old has no stages.
local function header(key)
  local bytes = call('GETRANGE', key, '0', '12')
  if bytes ~= '' then
    local generation, stages, count = read(HEADER, bytes)
    if generation > now - generations then return generation, stages, count end
  end
  return now, 0, 0
end

-- The stage's offset, blocks, capacity and bits for a value.
local function stage(number)
  return read(STAGE, plan, (number - 1) * STAGE_BYTES + 1)
end

local function blockOf(probe, blocks)
  return read('>I4', probes, probe) % blocks * BLOCK_BYTES
end

local function fetch(key, offset, blocks)
  return call('GETRANGE', key, offset, offset + blocks * BLOCK_BYTES - 1)
end

-- Whether the block that starts after so many of these bytes has all the probe's bits.
local function holds(bytes, skipped, probe, bits)
  for at = probe + 4, probe + 2 + 2 * bits, 2 do
    local index, mask = byte(probes, at, at + 1)
    if byte(bytes, skipped + index) % (2 * mask) < mask then return false end
  end
  return true
end

local function test(firstKey, first, count)
  local before = #replies
  for i = 1, count do replies[before + i] = '0' end
  local missing = count
  for k = firstKey, firstKey + generations - 1 do
    local key = KEYS[k]
    local _, stages = header(key)
    for number = stages, 1, -1 do
      local offset, blocks, _, bits = stage(number)
      local whole = missing * BLOCKS_PER_READ > blocks and fetch(key, offset, blocks)
      for i = 1, count do
        if replies[before + i] == '0' then
          local probe = first + (i - 1) * width
          local block = blockOf(probe, blocks)
          if holds(whole or fetch(key, offset + block, 1), whole and block or 0, probe, bits) then
            replies[before + i], missing = '1', missing - 1
          end
        end
      end
      if missing == 0 then return end
    end
  end
end

local function open(key, number)
  local offset, blocks = stage(number)
  local size = offset + blocks * BLOCK_BYTES
  if number > 1 and size < COPY_LIMIT then
    -- Lengthening a small string in place would reserve twice its size.
    call('SET', key, call('GET', key) .. string.rep('\0', size - offset))
  else
    if number == 1 and call('EXISTS', key) == 1 then call('DEL', key) end
    call('SETRANGE', key, size - 1, '\0')
  end
end

-- The probe's block in a stage, its offset, and the stage's capacity and bits for a value.
local function look(key, number, probe)
  local offset, blocks, capacity, bits = stage(number)
  offset = offset + blockOf(probe, blocks)
  return fetch(key, offset, 1), offset, capacity, bits
end

-- Returns the key's stages and the values in the last afterwards, and the reply.
local function addOne(key, stages, values, probe)
  local block, offset, capacity, bits
  for number = 1, stages do
    block, offset, capacity, bits = look(key, number, probe)
    if holds(block, 0, probe, bits) then return stages, values, '1' end
  end
  if stages == 0 or values >= capacity then
    if stages * STAGE_BYTES == #plan then return stages, values, '0' end
    stages, values = stages + 1, 0
    open(key, stages)
    block, offset, capacity, bits = look(key, stages, probe)
  end
  local bytes = {byte(block, 1, BLOCK_BYTES)}
  for at = probe + 4, probe + 2 + 2 * bits, 2 do
    local index, mask = byte(probes, at, at + 1)
    if bytes[index] % (2 * mask) < mask then bytes[index] = bytes[index] + mask end
  end
  call('SETRANGE', key, offset, string.char(unpack(bytes)))
  return stages, values + 1, '1'
end

local written, untouched = false, nil

-- Looks at the current generation alone, so that adding a value again renews it.
local function add(firstKey, first, count)
  local key = KEYS[firstKey + now % generations]
  local generation, stagesBefore, valuesBefore = header(key)
  local stages, values, before = stagesBefore, valuesBefore, #replies
  for i = 1, count do
    stages, values, replies[before + i] = addOne(key, stages, values, first + (i - 1) * width)
  end
  if stages == stagesBefore and values == valuesBefore then
    untouched = key
  else
    call('SETRANGE', key, '0', struct.pack(HEADER, generation, stages, values))
    written = true
  end
end

local operate, at = ARGV[1] == 'add' and add or test, 1
for firstKey = 1, #KEYS, generations do
  local count, first = read('>I4', probes, at)
  operate(firstKey, first, count)
  at = first + count * width
end
-- Values that were there may not be on the replicas yet, and those confirm only writes. These bytes of the header are unused.
if untouched and not written then call('SETRANGE', untouched, '15', '\0') end
return {table.concat(replies)}
