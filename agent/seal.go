package agent

import (
	"context"
	"encoding/json"
)

// Sealer encrypts checkpoints and secrets, of any size, before they are stored.
type Sealer interface {
	// Seal binds its result to the task, so that Open fails for any other.
	Seal(ctx context.Context, taskID string, plain []byte) ([]byte, error)
	Open(ctx context.Context, taskID string, sealed []byte) ([]byte, error)
}

func seal(ctx context.Context, sealer Sealer, taskID string, value any) ([]byte, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return sealer.Seal(ctx, taskID, plain)
}

func unseal(ctx context.Context, sealer Sealer, taskID string, sealed []byte, into any) error {
	plain, err := sealer.Open(ctx, taskID, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}
