package browser

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
)

// maxFrameDepth bounds the frames within frames that a point is followed through.
const maxFrameDepth = 10

// pointVerbs are those that take a point instead of a ref.
var pointVerbs = []Verb{Click, DoubleClick, RightClick, MiddleClick, Hover, Drag, Scroll}

func pointOf(pair []float64) (point, error) {
	if len(pair) != 2 || math.IsNaN(pair[0]+pair[1]) || math.IsInf(pair[0]+pair[1], 0) {
		return point{}, refuse("a point is two numbers, [x, y]")
	}
	return point{pair[0], pair[1]}, nil
}

// aimAtPoint finds what an action by coordinate would act on, through any frames.
func (s *Session) aimAtPoint(ctx context.Context, action Action, request aimRequest) (*subject, error) {
	at, err := pointOf(action.At)
	if err != nil {
		return nil, err
	}
	f, err := s.topFrame(ctx)
	for local, depth := at, 0; err == nil && depth < maxFrameDepth; depth++ {
		found := &subject{frame: f, Point: &at}
		err = f.call(ctx, found, "prepareAt", args{"point": local, "verb": action.Do, "direction": action.Direction, "guard": request.Guard})
		if err != nil || found.Within == 0 {
			return found, staleIfReplaced(err)
		}
		placements := map[*frame]transform{}
		if f, err = f.childAt(ctx, strconv.Itoa(found.Within)); err == nil {
			err = f.place(ctx, placements)
			local = placements[f].undo(at)
		}
	}
	if err != nil {
		return nil, staleIfReplaced(err)
	}
	return nil, refuse("the point lies within more than %d frames", maxFrameDepth)
}

// prepareWheel readies a scroll at a point, where a map may zoom and a pane may move.
func (s *Session) prepareWheel(ctx context.Context, action Action, way point) (*Input, error) {
	sub, err := s.aimAtPoint(ctx, action, aimRequest{})
	if err != nil {
		return nil, err
	}
	distance := cmp.Or(float64(action.Distance), sub.Size*screenShare)
	return s.input(action, sub.Target, sub.frame, func(ctx context.Context) error {
		err := s.protocol.wheel(ctx, sub.frame, *sub.Point, point{way.X * distance, way.Y * distance})
		sub.frame.post("nextFrame")
		return err
	}), nil
}

// notePointer keeps where an action leaves the pointer, if it was told where. The caller holds mu.
func (s *Session) notePointer(action Action) {
	switch {
	case action.End != nil:
		s.pointer = action.End
	case action.At != nil && action.Do != Scroll:
		s.pointer = action.At
	case action.Ref != "" || action.Selector != "":
		s.pointer = nil
	}
	s.pointer = slices.Clone(s.pointer)
}
