package schema

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/oriel/oriel/pkg/internal/protocol"
)

func (d *decoder) decodeArray(p *plan, target reflect.Value) {
	isSlice := target.Kind() == reflect.Slice
	depth := len(d.path)
	d.path = append(d.path, pathSegment{})
	count := 0
	for ; d.scanner.Next(count, ']'); count++ {
		d.path[depth].index = count
		if isSlice && d.growSlice(target) {
			target.SetLen(count + 1)
		}
		switch {
		case count >= target.Len():
			d.scanner.ReadValue()
		case count < len(p.prefixItems):
			d.decodeValue(p.prefixItems[count], target.Index(count))
		default:
			d.decodeValue(p.element, target.Index(count))
		}
	}
	d.path = d.path[:depth]
	if isSlice && count == 0 {
		target.Set(reflect.MakeSlice(p.goType, 0, 0))
	}
	if d.scanner.Err() == nil && (count != target.Len() || !isInRange(count, p.schema.MinItems, p.schema.MaxItems)) {
		d.reportMismatch(fmt.Appendf(nil, "%d items", count), p)
	}
}

// growSlice ensures that slice has capacity for one more item, and reports whether the memory limit allows that.
func (d *decoder) growSlice(slice reflect.Value) bool {
	capacity := slice.Cap()
	if slice.Len() < capacity {
		return true
	}
	itemSize := int(slice.Type().Elem().Size())
	if !d.reserve(max(capacity, 1) * itemSize) {
		return false
	}
	slice.Grow(max(capacity, 1))
	return d.reserve((slice.Cap() - max(2*capacity, 1)) * itemSize) // Grow may round up
}

func (d *decoder) decodeObject(p *plan, target reflect.Value) {
	if target.Kind() == reflect.Map {
		d.reserve(mapHeaderSize)
		target.Set(reflect.MakeMap(p.goType))
	}
	depth := len(d.path)
	d.path = append(d.path, pathSegment{})
	stackBase := len(d.isPresent)
	d.isPresent = append(d.isPresent, make([]bool, len(p.members))...)
	for position := 0; d.scanner.Next(position, '}'); position++ {
		name, index, isDeclared := d.readMemberName(p, position)
		d.path[depth].name = name
		switch {
		case isDeclared:
			isPresent := d.decodeMember(&p.members[index], target)
			d.isPresent[stackBase+index] = isPresent
		case p.isClosed:
			d.report("no such field (the fields are: %s)", cmp.Or(strings.Join(slices.Sorted(maps.Keys(p.schema.Properties)), ", "), "none"))
			d.scanner.ReadValue()
		case target.Kind() == reflect.Map:
			value := reflect.New(p.goType.Elem()).Elem()
			d.decodeValue(p.element, value)
			d.setMapEntry(target, name, value)
		default:
			d.scanner.ReadValue()
		}
	}
	for index := range p.members {
		absent := &p.members[index]
		if d.isPresent[stackBase+index] || absent.defaultValue == nil && !absent.isRequired || d.scanner.Err() != nil {
			continue
		}
		d.path[depth].name = absent.name
		if absent.defaultValue == nil {
			d.report("required but missing")
			continue
		}
		value := d.getMemberTarget(absent, target)
		d.decodeNested(absent.defaultValue, absent.plan, value)
		d.setMapEntry(target, absent.name, value)
	}
	d.isPresent = d.isPresent[:stackBase]
	d.path = d.path[:depth]
}

// readMemberName reads a name, and returns the index of its member. Clients usually send members in the declared order.
func (d *decoder) readMemberName(p *plan, position int) (name []byte, index int, isDeclared bool) {
	if position < len(p.members) && d.scanner.SkipPrefix(p.members[position].prefix) {
		return p.members[position].name, position, true
	}
	name = d.scanner.ReadName()
	index, isDeclared = p.memberIndexes[string(name)]
	return name, index, isDeclared
}

// placeholders are the strings that clients send for an absent optional
// property. Each counts as absent only where it is not a valid value.
var placeholders = [][]byte{[]byte(`""`), []byte(`" "`), []byte(`"null"`), []byte(`"undefined"`)}

// decodeMember decodes a declared property, and reports whether it is present.
func (d *decoder) decodeMember(property *member, object reflect.Value) bool {
	isPlaceholder := false
	if !property.isRequired {
		unread := d.scanner.Unread()
		if d.scanner.Peek() == 'n' && property.plan.kinds&kindNull == 0 {
			d.scanner.ReadValue()
			d.coercionCount++
			return false
		}
		isPlaceholder = slices.ContainsFunc(placeholders, func(placeholder []byte) bool { return bytes.HasPrefix(unread, placeholder) })
	}
	value := d.getMemberTarget(property, object)
	d.isSpeculative = isPlaceholder
	d.decodeValue(property.plan, value)
	d.isSpeculative = false
	if d.hasSpeculationFailed {
		d.hasSpeculationFailed = false
		d.coercionCount++
		value.SetZero()
		return false
	}
	if property.fieldIndex == nil {
		d.setMapEntry(object, property.name, value)
	}
	return true
}

// getMemberTarget returns the field that stores property or, in a map, a new value for setMapEntry.
func (d *decoder) getMemberTarget(property *member, object reflect.Value) reflect.Value {
	if property.fieldIndex == nil {
		return reflect.New(property.plan.goType).Elem()
	}
	for _, index := range property.fieldIndex {
		if object.Kind() == reflect.Pointer { // an embedded struct
			if object.IsNil() {
				d.reserve(int(object.Type().Elem().Size()))
				object.Set(reflect.New(object.Type().Elem()))
			}
			object = object.Elem()
		}
		object = object.Field(index)
	}
	return object
}

// setMapEntry stores value under name if object is a map.
func (d *decoder) setMapEntry(object reflect.Value, nameBytes []byte, value reflect.Value) {
	if object.Kind() != reflect.Map {
		return
	}
	name := string(nameBytes)
	mapType := object.Type()
	size := len(name) + int(value.Type().Size())
	if object.Len()%(mapGroupEntries/2) == 0 { // a map that has just grown is half empty
		size += getMapGroupSize(mapType)
	}
	d.reserve(size)
	key := reflect.ValueOf(name)
	if mapType.Key() != key.Type() {
		key = reflect.New(mapType.Key()).Elem()
		d.unmarshal(protocol.Quote(name), key, true)
	}
	object.SetMapIndex(key, value)
}
